foreach part : ['audience', 'fields', 'filters', 'probes', 'recording']
  unit_tests += {
    'engine-' + part: [files(part + '.c', 'rig.c'), [kernel_engine, ring, dependency('dl')]],
  }
endforeach
