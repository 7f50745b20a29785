cli_sources += files('group.c', 'autoload.c', 'load.c', 'save.c')
