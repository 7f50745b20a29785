cli_sources += files(
  'group.c',
  # One file a command.
  'add_map_channel.c', 'export_maps.c', 'show_maps.c', 'watch.c',
  # What they share, and the parts of `watch`.
  'frame.c', 'screen.c', 'selection.c', 'tables.c',
)
cli_dependencies += [ctl, maps, cc.find_library('ncursesw')]
