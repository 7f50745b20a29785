cli_sources = files(
  'command.c', 'completion.c', 'grid.c', 'groups.c', 'main.c', 'manual.c', 'report.c', 'terminal.c',
)
cli_dependencies = [base, event]

subdir('doctor')
subdir('map')
subdir('metrics')
subdir('mi')
subdir('run')
subdir('saved')
subdir('script')
subdir('session')
subdir('storage')
subdir('trace')
subdir('trigger')

sillage = executable('sillage', cli_sources, dependencies: cli_dependencies, install: true)
