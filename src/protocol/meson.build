protocol = declare_dependency(
  dependencies: [base, event],
  link_with: static_library('protocol', 'instance.c', dependencies: base),
)

subdir('control')
