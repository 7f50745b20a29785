# What runs inside traced programs: it needs libc alone.
bpf_runtime = declare_dependency(
  include_directories: includes,
  link_with: static_library('bpf-runtime', 'helpers.c', 'interpret.c',
    include_directories: includes,
    pic: true,
  ),
)

bpf = declare_dependency(
  dependencies: [base, bpf_runtime],
  link_with: static_library('bpf-compile', 'emit.c', 'jit.c', 'runner.c', 'x86.c',
    dependencies: [base, bpf_runtime],
  ),
)
