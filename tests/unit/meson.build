cmocka = dependency('cmocka')

# Each folder adds its own: { name: [sources, dependencies] }.
unit_tests = {}
subdir('base')
subdir('bpf')
subdir('control')
subdir('drun')
subdir('engine')
subdir('read')
subdir('record')
subdir('sources')

foreach name, parts : unit_tests
  test(name, executable('test-' + name, parts[0], dependencies: [cmocka, parts[1]]), timeout: 120)
endforeach
