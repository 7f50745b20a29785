shared_library('sillage-pthread',
  'cond.c', 'contention.c', 'events.c', 'libc.c', 'mutex.c', 'rwlock.c', 'thread.c',
  include_directories: includes,
  link_with: libsillage,
  link_depends: 'exports.map',
  link_args: [
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    '-Wl,-z,nodelete', '-Wl,-z,now',
    # For the unwinder; see contention.c.
    '-static-libgcc',
  ],
  install_rpath: '$ORIGIN',
  install: true,
)
