tracer = declare_dependency(
  dependencies: [broker, kernel, output, libuv],
  link_with: static_library('tracer',
    'channel_buffer.c', 'consumer.c', 'drain.c', 'recording.c', 'rings.c', 'sessions.c',
    'allowance.c', 'recall.c', 'state_dump.c', 'tracer.c', 'traces.c',
    'holding.c', 'legacy.c', 'owner.c',
    'roster.c', 'rule_index.c', 'triggers.c', 'usage.c',
    'maps/counting.c', 'maps/keys.c', 'maps/map.c', 'maps/maps.c', 'maps/reading.c', 'maps/store.c',
    'notices/captures.c', 'notices/inbox.c', 'notices/notifier.c',
    'kernel.c', 'kernel/channel.c', 'kernel/contexts.c', 'kernel/counting.c', 'kernel/session.c',
    'kernel/sources.c', 'kernel/targets.c', 'kernel/triggers.c',
    dependencies: [broker, kernel, output, libuv],
  ),
)
