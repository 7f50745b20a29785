model = declare_dependency(
  dependencies: event,
  link_with: static_library('model',
    'key_template.c', 'map.c', 'notification.c', 'trigger.c',
    'context.c', 'location.c', 'relay_url.c', 'tracker.c',
    'application.c', 'schema.c', 'session.c', 'storage.c', 'validate.c',
    dependencies: event,
  ),
)
