# Clang finds the C library's headers as the compiler of this machine does.
sysroot = meson.get_external_property('sys_root', '')
multiarch = run_command(cc.cmd_array(), '-print-multiarch', check: false).stdout().strip()
compile_for_kernel = generator(find_program('clang'),
  output: '@BASENAME@.bpf.o',
  depfile: '@BASENAME@.bpf.d',
  arguments: [
    '-target', 'bpfel', '-mcpu=v3', '-O2', '-std=gnu11', '-fno-stack-protector',
    '-Wall', '-Wextra', '-Wshadow', '-Wno-missing-field-initializers',
    '-D__x86_64__', '--sysroot=' + sysroot, '-idirafter', sysroot + '/usr/include' / multiarch,
    '-I' + meson.project_source_root() / 'src', '-MD', '-MF', '@DEPFILE@',
    '-c', '@INPUT@', '-o', '@OUTPUT@',
  ],
)
# Elsewhere the kernel's engine is refused, and the table of routines is empty.
kernel_objects = []
if host_machine.cpu_family() == 'x86_64'
  kernel_objects = compile_for_kernel.process(druntime_routines, druntime_in_kernel)
endif
compiled_routines = custom_target('compiled-routines',
  input: [files('../../../scripts/embed_routines.py'), kernel_objects],
  output: 'compiled.c',
  command: [find_program('python3'), '@INPUT@', '@OUTPUT@'],
)

dtrace_engine = declare_dependency(
  dependencies: [bpf, broker, druntime, kernel_engine, ring],
  link_with: static_library('dtrace-engine',
    'drain.c', 'engine.c', 'geometry.c', 'harvest.c', 'own.c', 'probes.c', 'timers.c',
    'kernel/attach.c', 'kernel/backend.c', 'kernel/clauses.c', 'kernel/files.c',
    'kernel/places.c', 'kernel/program.c', 'kernel/routines.c', compiled_routines,
    dependencies: [bpf, broker, druntime, kernel_engine, ring],
  ),
)
