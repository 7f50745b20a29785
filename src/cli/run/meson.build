cli_sources += files(
  'group.c',
  'child.c', 'count.c', 'descendants.c', 'preload.c', 'record.c', 'recorder.c', 'rules.c',
  'summary.c',
)
cli_dependencies += [filter, tracer, dependency('libelf')]
