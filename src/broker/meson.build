broker = declare_dependency(
  dependencies: protocol,
  link_with: static_library('broker',
    'apps.c', 'board.c', 'broker.c', 'classes.c', 'connection.c', 'draft.c', 'shared_file.c',
    dependencies: protocol,
  ),
)
