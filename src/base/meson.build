base = declare_dependency(
  include_directories: includes,
  link_with: static_library('base',
    'arena.c', 'background.c', 'buffer.c', 'error.c', 'file.c', 'glob.c', 'library.c', 'list.c',
    'mapped.c', 'proc.c', 'rights.c', 'table.c', 'units.c',
    include_directories: includes,
  ),
)
