cli_sources += files('address.c', 'scrape.c', 'server.c')
# Only its header: server.c says why.
cli_dependencies += [ctl, maps, dependency('libmicrohttpd').partial_dependency(compile_args: true)]
