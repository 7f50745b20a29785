event = declare_dependency(
  dependencies: base,
  link_with: static_library('event', 'level.c', dependencies: base),
)
