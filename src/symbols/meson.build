# The demangler alone is taken from the C++ runtime.
symbols_need = [base, dependency('libdw'), dependency('libelf'), cc.find_library('supc++', static: true)]

symbol_files = declare_dependency(
  dependencies: symbols_need,
  link_with: static_library('symbol_files', 'symbol_file.c', dependencies: symbols_need),
)
