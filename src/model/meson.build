model = declare_dependency(
  dependencies: event,
  link_with: static_library('model',
    'application.c', 'schema.c', 'session.c', 'validate.c',
    dependencies: event,
  ),
)
