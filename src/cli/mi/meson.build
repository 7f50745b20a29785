cli_sources += files('json.c', 'maps.c', 'mi.c', 'reports.c')
