# The routines are compiled twice: here for processes, where they need libc alone, and in
# src/dtrace/engine for the kernel.
druntime_routines = files(
  'aggregate.c', 'builtins.c', 'memory.c', 'numbers.c', 'paths.c', 'records.c', 'speculation.c',
  'strings.c', 'variables.c',
)
druntime_in_kernel = files('in_kernel.c')

druntime = declare_dependency(
  dependencies: bpf_runtime,
  link_with: static_library('druntime', druntime_routines, 'fire.c', 'in_process.c', 'unwind.c',
    dependencies: bpf_runtime,
    pic: true,
  ),
)
