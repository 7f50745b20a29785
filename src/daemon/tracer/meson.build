tracer = declare_dependency(
  dependencies: [broker, output, libuv],
  link_with: static_library('tracer',
    'channel_buffer.c', 'consumer.c', 'drain.c', 'recording.c', 'rings.c', 'sessions.c', 'tracer.c',
    dependencies: [broker, output, libuv],
  ),
)
