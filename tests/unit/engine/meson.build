foreach part : ['recording']
  unit_tests += { 'engine-' + part: [files(part + '.c', 'rig.c'), [kernel_engine, ring]] }
endforeach
