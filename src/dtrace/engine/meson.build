# Clang finds the C library's headers as the compiler of this machine does.
multiarch = run_command(cc.cmd_array(), '-print-multiarch', check: false).stdout().strip()
compile_for_kernel = generator(find_program('clang'),
  output: '@BASENAME@.bpf.o',
  depfile: '@BASENAME@.bpf.d',
  arguments: [
    '-target', 'bpfel', '-mcpu=v3', '-O2', '-std=gnu11', '-fno-stack-protector',
    '-Wall', '-Wextra', '-Wshadow', '-Wno-missing-field-initializers',
    '-D__@0@__'.format(host_machine.cpu_family()), '-idirafter', '/usr/include' / multiarch,
    '-I' + meson.project_source_root() / 'src', '-MD', '-MF', '@DEPFILE@',
    '-c', '@INPUT@', '-o', '@OUTPUT@',
  ],
)
compiled_routines = custom_target('compiled-routines',
  input: compile_for_kernel.process(druntime_routines, druntime_in_kernel),
  output: 'compiled.c',
  command: [files('../../../scripts/embed_routines.py'), '@OUTPUT@', '@INPUT@'],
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
