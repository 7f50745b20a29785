subdir('tracer')

daemon_dependencies = [control_protocol, libuv, tracer]
daemon = declare_dependency(
  dependencies: daemon_dependencies,
  link_with: static_library('daemon',
    'change.c', 'channels.c', 'commands.c', 'daemon.c', 'inventory.c', 'lock.c', 'server.c',
    'sessions.c', 'advice.c', 'contexts.c', 'maps.c', 'loading.c', 'trackers.c',
    'census.c', 'rotations.c', 'snapshots.c', 'upkeep.c', 'errands.c', 'relaying.c',
    'triggers/firing.c', 'triggers/listeners.c', 'triggers/registry.c', 'triggers/watchers.c',
    dependencies: daemon_dependencies,
  ),
)
