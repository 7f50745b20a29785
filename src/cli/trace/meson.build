cli_sources += files('group.c', 'input.c', 'pager.c', 'places.c', 'view.c')
cli_dependencies += [ctf_read, text]
