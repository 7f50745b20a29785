ring_writer_sources = files('writer.c')

ring = declare_dependency(
  dependencies: base,
  link_with: static_library('ring', 'calibrator.c', 'reader.c', dependencies: base),
)
