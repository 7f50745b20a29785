locks = declare_dependency(
  dependencies: [analysis, export],
  link_with: static_library('locks',
    'durations.c', 'folded.c', 'index.c', 'json.c', 'ledger.c', 'naming.c', 'order.c', 'pairing.c',
    'report.c', 'text.c',
    dependencies: [analysis, export],
  ),
)
