cli_sources = files('command.c', 'groups.c', 'main.c', 'report.c')
cli_dependencies = [base, event]

subdir('run')
subdir('session')
subdir('trace')

executable('sillage', cli_sources, dependencies: cli_dependencies, install: true)
