text_sources = files(
  'debug_info.c', 'digits.c', 'line.c', 'moment.c', 'printer.c', 'sink.c', 'value.c',
)
text_dependencies = [ctf_read, symbols, cc.find_library('m')]

text = declare_dependency(
  dependencies: text_dependencies,
  link_with: static_library('text', text_sources, dependencies: text_dependencies),
)
