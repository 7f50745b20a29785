sources_need = [kernel_engine, dependency('libelf'), dependency('libtraceevent', include_type: 'system'),
  dependency('libdw'), cc.find_library('Zydis')]

kernel_sources = declare_dependency(
  dependencies: sources_need,
  link_with: static_library('kernel-sources',
    'binary.c', 'blocked.c', 'calls.c', 'calls_compat.c', 'catalog.c', 'check.c', 'conventions.c',
    'draft.c', 'dump.c', 'flow.c', 'format.c', 'glibc.c', 'lttng.c', 'object_dump.c', 'objects.c',
    'operand.c', 'probe.c', 'raw.c', 'returns.c', 'syscalls.c', 'thread_events.c', 'threads.c',
    'usdt.c',
    dependencies: sources_need,
  ),
)
kernel_parts += kernel_sources
