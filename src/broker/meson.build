broker = declare_dependency(
  dependencies: [bpf, protocol],
  link_with: static_library('broker',
    'apps.c', 'board.c', 'broker.c', 'classes.c', 'connection.c', 'draft.c', 'shared_file.c',
    dependencies: [bpf, protocol],
  ),
)
