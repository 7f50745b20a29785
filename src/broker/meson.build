broker = declare_dependency(
  dependencies: [filter, protocol],
  link_with: static_library('broker',
    'account.c', 'apps.c', 'board.c', 'broker.c', 'classes.c', 'connection.c', 'draft.c',
    'filters.c', 'shared_file.c', 'tenant.c',
    dependencies: [filter, protocol],
  ),
)
