ctl = declare_dependency(
  dependencies: control_protocol,
  link_with: static_library('ctl',
    'client.c', 'exchange.c', 'notifications.c', 'storage.c', 'triggers.c',
    dependencies: control_protocol,
  ),
)
