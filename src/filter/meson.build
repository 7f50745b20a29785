filter = declare_dependency(
  dependencies: [model, bpf],
  link_with: static_library('filter',
    'access.c', 'capture.c', 'caret.c', 'check.c', 'compile.c', 'lexer.c', 'matcher.c', 'parse.c',
    'parse_path.c', 'path.c', 'ranges.c', 'rule.c', 'tree.c',
    dependencies: [model, bpf],
  ),
)
