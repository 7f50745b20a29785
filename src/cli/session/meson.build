cli_sources += files(
  'group.c',
  # One file a command.
  'create.c', 'daemon.c', 'destroy.c', 'disable_channel.c', 'disable_event.c', 'enable_channel.c',
  'enable_event.c', 'help.c', 'list.c', 'set_session.c', 'start.c', 'status.c', 'stop.c',
  'version.c', 'add_context.c', 'track.c',
  # What they share.
  'autostart.c', 'current.c', 'list_events.c', 'list_map.c', 'list_scope.c', 'list_session.c',
  'listing.c', 'location.c', 'losses.c', 'options.c', 'settings.c', 'targets.c', 'tree.c',
)
cli_dependencies += [ctl, daemon]

foreach name : ['lttng', 'lttng-sessiond']
  install_symlink(name,
    install_dir: get_option('libdir') / 'sillage/dropin/bin',
    pointing_to: '../../../../bin/sillage',
  )
endforeach
