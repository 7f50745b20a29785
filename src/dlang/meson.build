dlang_dependencies = [bpf, event, dependency('libbpf')]
dlang = declare_dependency(
  dependencies: dlang_dependencies,
  link_with: static_library('dlang',
    'body.c', 'compiler.c', 'emit.c', 'format.c', 'kernel_types.c', 'predefined.c', 'state.c',
    'steps.c', 'symbols.c', 'types.c',
    'parse/declaration.c', 'parse/directives.c', 'parse/expression.c', 'parse/lexer.c',
    'parse/literals.c', 'parse/macros.c', 'parse/parser.c', 'parse/tagged.c', 'parse/type.c',
    'check/actions.c', 'check/aggregations.c', 'check/arguments.c', 'check/assignment.c',
    'check/builtins.c', 'check/calls.c', 'check/clause.c', 'check/expansion.c',
    'check/expression.c', 'check/keys.c', 'check/operators.c', 'check/printing.c',
    'check/subroutines.c', 'check/value.c', 'check/variables.c',
    dependencies: dlang_dependencies,
  ),
)
