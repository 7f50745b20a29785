cli_sources += files('group.c', 'interpreter.c', 'listing.c', 'programs.c', 'script.c', 'session.c', 'tracing.c')
cli_dependencies += dtrace

install_symlink('dtrace',
  install_dir: get_option('libdir') / 'sillage/dropin/bin',
  pointing_to: '../../../../bin/sillage',
)
