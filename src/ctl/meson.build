ctl_dependencies = [
  control_protocol, filter, cc.find_library('unistring'),
  # Only its headers: markup/libxml.h says why.
  dependency('libxml-2.0', include_type: 'system').partial_dependency(compile_args: true),
]
ctl = declare_dependency(
  dependencies: ctl_dependencies,
  link_with: static_library('ctl',
    'client.c', 'exchange.c', 'locate.c', 'notifications.c', 'storage.c', 'triggers.c',
    'accounts.c', 'creation.c', 'load.c', 'paths.c', 'save.c', 'saved_files.c',
    'forms/capture.c', 'forms/channel.c', 'forms/domain.c', 'forms/read.c', 'forms/rule.c',
    'forms/session.c', 'forms/tracker.c', 'forms/trigger.c', 'forms/write.c',
    'markup/element.c', 'markup/libxml.c', 'markup/markup.c', 'markup/xml_writer.c',
    dependencies: ctl_dependencies,
  ),
)

subdir('api')
