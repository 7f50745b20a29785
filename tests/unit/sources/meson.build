sources_rig = files('watch.c', '../engine/rig.c')
foreach part : ['dump', 'probes', 'syscalls', 'tracepoints']
  unit_tests += { 'sources-' + part: [files(part + '.c') + sources_rig, [kernel_sources, ring]] }
endforeach
