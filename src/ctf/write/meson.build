uuid = dependency('uuid')

ctf_write = declare_dependency(
  dependencies: [event, uuid],
  link_with: static_library('ctf-write', 'fragments.c', 'headers.c', 'packet.c', 'tsdl.c',
    dependencies: [event, json_c, uuid],
  ),
)
