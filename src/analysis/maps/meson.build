maps_dependencies = [export, model]

maps = declare_dependency(
  dependencies: maps_dependencies,
  link_with: static_library('maps', 'export.c', 'order.c', 'prometheus.c', 'query.c', 'rates.c',
    dependencies: maps_dependencies,
  ),
)
