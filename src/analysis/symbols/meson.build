# The demangler alone is taken from the C++ runtime.
symbols_dependencies = [base, ctf_read, dependency('libdw'), cc.find_library('supc++', static: true)]

symbols = declare_dependency(
  dependencies: symbols_dependencies,
  link_with: static_library('symbols', 'binary.c', 'symbols.c', dependencies: symbols_dependencies),
)
