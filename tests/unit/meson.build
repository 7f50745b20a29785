cmocka = dependency('cmocka')

# Each folder adds its own: { name: [sources, dependencies] }.
unit_tests = {}
subdir('base')
subdir('bpf')
subdir('control')
subdir('drun')
subdir('read')
subdir('record')
if host_machine.cpu_family() == 'x86_64' # where the kernel is traced
  subdir('engine')
  subdir('sources')
endif

foreach name, parts : unit_tests
  test(name, executable('test-' + name, parts[0], dependencies: [cmocka, parts[1]]), timeout: 120)
endforeach
