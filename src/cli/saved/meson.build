cli_sources += files('group.c', 'load.c', 'save.c')
