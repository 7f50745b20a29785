filter = declare_dependency(
  dependencies: [event, bpf],
  link_with: static_library('filter',
    'access.c', 'capture.c', 'caret.c', 'check.c', 'compile.c', 'lexer.c', 'matcher.c', 'parse.c',
    'parse_path.c', 'path.c', 'tree.c',
    dependencies: [event, bpf],
  ),
)
