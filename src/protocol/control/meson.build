control_protocol = declare_dependency(
  dependencies: [model, protocol],
  link_with: static_library('control_protocol',
    'folder.c', 'group.c', 'message.c', 'wire.c',
    dependencies: [model, protocol],
  ),
)
