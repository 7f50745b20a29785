unit_tests += { 'engine-d-verifier': [files('verifier.c'), [dtrace_engine]] }
foreach part : ['buffers', 'subroutines', 'tables']
  unit_tests += { 'engine-d-' + part: [files(part + '.c', 'rig.c'), [dlang, dtrace_engine, threads]] }
endforeach
