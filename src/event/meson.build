event = declare_dependency(
  dependencies: base,
  link_with: static_library('event', 'context.c', 'decode.c', 'encode.c', 'level.c', 'steps.c', dependencies: base),
)
