kernel_engine = declare_dependency(
  dependencies: [filter, libbpf, threads],
  link_with: static_library('kernel-engine',
    'append.c', 'audience.c', 'builder.c', 'context.c', 'engine.c', 'fetch.c', 'filter.c', 'hook.c',
    'kept.c', 'load.c', 'member.c', 'memory.c', 'numbers.c', 'probes.c', 'program.c', 'record.c', 'scope.c', 'scratch.c',
    'task.c', 'texts.c', 'uprobe_link.c',
    dependencies: [filter, libbpf, threads],
  ),
)
kernel_parts += kernel_engine
