# LTTng's names stay out of the compiler's default path, so a real LTTng is never shadowed.
lttng_names = get_option('includedir') / 'sillage-0'
dropin = get_option('libdir') / 'sillage/dropin'

install_subdir('sillage', install_dir: get_option('includedir'))
install_subdir('lttng', install_dir: lttng_names)
install_subdir('sillage', install_dir: dropin / 'include')
install_subdir('lttng', install_dir: dropin / 'include')

foreach package : [
  {'name': 'sillage', 'version': meson.project_version(), 'under': get_option('libdir')},
  {'name': 'lttng-ust', 'version': '2.16.0', 'under': dropin / 'lib'},
]
  configure_file(
    input: 'sillage.pc.in',
    output: package['name'] + '.pc',
    configuration: package + {
      'prefix': get_option('prefix'),
      'libdir': '${prefix}' / get_option('libdir'),
      'includedir': '${prefix}' / get_option('includedir'),
    },
    install_dir: package['under'] / 'pkgconfig',
  )
endforeach

# One library stands for all that programs link, and for the helpers that they preload to survive
# fork() and close(). LTTng's own soname is left out: programs built against it need the real one.
foreach name : [
  'libsillage.so.0', 'liblttng-ust.so', 'liblttng-ust-common.so', 'liblttng-ust-tracepoint.so',
  'liblttng-ust-fork.so', 'liblttng-ust-fork.so.1', 'liblttng-ust-fd.so', 'liblttng-ust-fd.so.1',
]
  install_symlink(name, install_dir: dropin / 'lib', pointing_to: '../../../libsillage.so.0')
endforeach
