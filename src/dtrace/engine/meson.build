dtrace_engine = declare_dependency(
  dependencies: [bpf, broker, druntime, kernel_engine, ring],
  link_with: static_library('dtrace-engine',
    'drain.c', 'engine.c', 'geometry.c', 'harvest.c', 'own.c', 'probes.c', 'timers.c',
    'kernel/backend.c',
    dependencies: [bpf, broker, druntime, kernel_engine, ring],
  ),
)
