fs = import('fs')

# The peers' names stay out of the compiler's default path, so that their own are never shadowed.
lttng_names = get_option('includedir') / 'sillage-0'
dropin = get_option('libdir') / 'sillage/dropin'

install_subdir('sillage', install_dir: get_option('includedir'))
install_subdir('lttng', install_dir: lttng_names)
install_subdir('sillage', install_dir: dropin / 'include')
install_subdir('lttng', install_dir: dropin / 'include')
foreach folder : [lttng_names, dropin / 'include']
  install_headers('dtrace.h', 'libproc.h', install_dir: folder)
  install_subdir('sys', install_dir: folder)
endforeach

# LTTng has a header for each part of its control API. Any of them gives the whole of ours.
foreach name : '''
  action/action action/increment-map-value action/key-template action/list action/notify action/path
  action/rate-policy action/rotate-session action/snapshot-session action/start-session
  action/stop-session channel clear clear-handle condition/buffer-usage condition/condition
  condition/evaluation condition/event-rule-matches condition/session-consumed-size
  condition/session-rotation constant destruction-handle domain endpoint error-query event
  event-expr event-field-value event-rule/event-rule event-rule/jul-logging event-rule/kernel-kprobe
  event-rule/kernel-syscall event-rule/kernel-tracepoint event-rule/kernel-uprobe
  event-rule/log4j-logging event-rule/log4j2-logging event-rule/python-logging
  event-rule/user-tracepoint handle health kernel kernel-probe load location log-level-rule
  lttng-error lttng-export map/channel map/channel-buffer-ownership map/channel-dead-group-policy
  map/channel-descriptor map/channel-descriptor-kernel map/channel-descriptor-user map/channel-set
  map/channel-type map/channel-update-policy map/channel-user map/group map/group-set map/group-type
  map/key map/key-set map/key-set-string map/key-string map/key-type map/value-type map/values
  map/values-set map/values-signed-int notification/channel notification/notification reclaim
  rotation save session session-descriptor snapshot stream-info tracker trigger/trigger
  userspace-probe
'''.split()
  foreach folder : [lttng_names, dropin / 'include']
    install_symlink(fs.name(name) + '.h',
      install_dir: fs.parent(folder / 'lttng' / name),
      pointing_to: name.contains('/') ? '../lttng.h' : 'lttng.h',
    )
  endforeach
endforeach

tracing = {
  'description': 'Tracepoints for C and C++ programs, recorded by Sillage',
  'libraries': '-lsillage -ldl',
}
control = {'description': 'Control of Sillage\'s sessions and triggers', 'libraries': '-lsillage-ctl'}
scripting = {'description': 'Consumers of D programs', 'libraries': '-lsillage-dtrace'}
ours = {'version': meson.project_version(), 'under': get_option('libdir')}
theirs = {'version': '2.16.0', 'under': dropin / 'lib'}

foreach package : [
  {'name': 'sillage'} + tracing + ours,
  {'name': 'sillage-ctl'} + control + ours,
  {'name': 'sillage-dtrace'} + scripting + ours,
  {'name': 'dtrace'} + scripting + theirs + {'version': '1.13'},
  {'name': 'lttng-ust'} + tracing + theirs,
  {'name': 'lttng-ctl'} + control + theirs,
]
  configure_file(
    input: 'sillage.pc.in',
    output: package['name'] + '.pc',
    configuration: package + {
      'prefix': get_option('prefix'),
      'rpath': get_option('prefix') == '/usr' ? '' : '-Wl,-rpath,${libdir} ',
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
foreach name : ['libsillage-ctl.so.0', 'liblttng-ctl.so']
  install_symlink(name, install_dir: dropin / 'lib', pointing_to: '../../../libsillage-ctl.so.0')
endforeach
foreach name : ['libsillage-dtrace.so.0', 'libdtrace.so']
  install_symlink(name, install_dir: dropin / 'lib', pointing_to: '../../../libsillage-dtrace.so.0')
endforeach
