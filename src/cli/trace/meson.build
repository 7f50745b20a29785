cli_sources += files(
  'export.c', 'group.c', 'input.c', 'locks.c', 'pager.c', 'places.c', 'progress.c', 'stats.c',
  'view.c', 'viewer.c',
)
cli_dependencies += [ctf_read, text, stats, export, locks]
