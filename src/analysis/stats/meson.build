stats = declare_dependency(
  dependencies: analysis,
  link_with: static_library('stats',
    'distribution.c', 'histogram.c', 'measure.c', 'summary.c', 'tally.c',
    dependencies: analysis,
  ),
)
