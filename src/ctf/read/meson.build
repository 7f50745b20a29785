ctf_read_sources = files(
  'build.c', 'catalog.c', 'code.c', 'cursor.c', 'decoder.c', 'index.c', 'link.c', 'metadata.c',
  'number.c', 'program.c', 'reader.c', 'scan.c', 'skim.c',
  'stream.c', 'value.c', 'wide.c', 'window.c',
  'json/fields.c', 'json/fragments.c', 'json/property.c',
  'tsdl/blocks.c', 'tsdl/lexer.c', 'tsdl/meaning.c', 'tsdl/names.c', 'tsdl/scalars.c',
  'tsdl/types.c',
)

ctf_read_dependencies = [base, event, json_c, dependency('uuid')]
ctf_read = declare_dependency(
  dependencies: ctf_read_dependencies,
  link_with: static_library('ctf-read', ctf_read_sources, dependencies: ctf_read_dependencies),
)
