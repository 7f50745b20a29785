cli_sources += files(
  'group.c',
  'child.c', 'descendants.c', 'preload.c', 'record.c', 'recorder.c', 'summary.c',
)
cli_dependencies += [tracer, dependency('libelf')]
