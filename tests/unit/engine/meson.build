foreach part : ['audience', 'catalog', 'fields', 'filters', 'probes', 'recording']
  unit_tests += {
    'engine-' + part: [files(part + '.c', 'rig.c'), [kernel, ring, dependency('dl')]],
  }
endforeach
