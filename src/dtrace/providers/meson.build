dtrace_providers = declare_dependency(
  dependencies: [dtrace_engine, dtrace_process],
  link_with: static_library('dtrace-providers',
    'declared.c', 'derive.c', 'functions.c', 'library.c', 'notes.c', 'plans.c', 'post.c',
    'providers.c', 'registry.c', 'relays.c', 'sdt.c', 'server.c', 'stable.c', 'syscalls.c',
    'threads.c', 'timers.c', 'tracepoints.c', 'typed.c',
    dependencies: [dtrace_engine, dtrace_process],
  ),
)
