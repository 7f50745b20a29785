cli_sources += files(
  'group.c',
  'channels.c', 'child.c', 'count.c', 'descendants.c', 'files.c', 'preload.c', 'process.c',
  'record.c', 'recorder.c', 'rules.c', 'sources.c', 'summary.c',
)
cli_dependencies += [filter, kernel, tracer, dependency('libelf')]
