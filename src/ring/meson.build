ring_writer_sources = files('pages.c', 'writer.c')

ring = declare_dependency(
  dependencies: base,
  link_with: static_library('ring', 'calibrator.c', 'pages.c', 'reader.c', dependencies: base),
)
