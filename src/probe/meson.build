probe_sources = files(
  'actions.c', 'bind.c', 'catalog.c', 'context.c', 'fetch.c', 'fire.c', 'hardware.c',
  'mapping.c', 'objects.c', 'plan.c', 'process.c',
  'reply.c', 'routes.c', 'site.c', 'state.c', 'thread.c', 'tracef.c',
)

libsillage = shared_library('sillage', probe_sources, ring_writer_sources,
  dependencies: [bpf_runtime, druntime, protocol],
  link_depends: 'exports.map',
  link_args: [
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    # The kernel keeps a pointer to the last restartable sequence that each thread ran.
    '-Wl,-z,nodelete',
    # Resolving a symbol lazily takes more stack than a signal handler may have.
    '-Wl,-z,now',
  ],
  soversion: 0,
  install: true,
)
