cli_sources += files('group.c')
