symbols = declare_dependency(
  dependencies: [symbol_files, ctf_read],
  link_with: static_library('symbols', 'symbols.c', dependencies: [symbol_files, ctf_read]),
)
