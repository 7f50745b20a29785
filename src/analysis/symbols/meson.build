symbols = declare_dependency(
  dependencies: [binaries, ctf_read],
  link_with: static_library('symbols', 'symbols.c', dependencies: [binaries, ctf_read]),
)
