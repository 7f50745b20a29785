# The demangler alone is taken from the C++ runtime.
binaries_need = [base, dependency('libdw'), dependency('libelf'), cc.find_library('supc++', static: true)]

binaries = declare_dependency(
  dependencies: binaries_need,
  link_with: static_library('binaries', 'binary.c', dependencies: binaries_need),
)
