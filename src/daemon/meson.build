subdir('tracer')

daemon_dependencies = [control_protocol, libuv, tracer]
daemon = declare_dependency(
  dependencies: daemon_dependencies,
  link_with: static_library('daemon',
    'change.c', 'channels.c', 'commands.c', 'daemon.c', 'inventory.c', 'lock.c', 'server.c',
    'sessions.c',
    dependencies: daemon_dependencies,
  ),
)
