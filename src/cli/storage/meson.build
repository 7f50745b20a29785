cli_sources += files(
  'group.c',
  'clear.c', 'crash.c', 'regenerate.c', 'rotate.c', 'schedules.c', 'snapshot.c',
  'limits.c',
)

install_symlink('lttng-crash',
  install_dir: get_option('libdir') / 'sillage/dropin/bin',
  pointing_to: '../../../../bin/sillage',
)
