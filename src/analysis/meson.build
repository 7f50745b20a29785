subdir('symbols')
subdir('text')

analysis_dependencies = [
  base, ctf_read, filter, text, cc.find_library('m'), cc.find_library('unistring'),
]
analysis = declare_dependency(
  dependencies: analysis_dependencies,
  link_with: static_library('analysis',
    'fields.c', 'lock_events.c', 'operand.c', 'render.c', 'sieve.c',
    dependencies: analysis_dependencies,
  ),
)

subdir('stats')
subdir('export')
subdir('locks')
subdir('maps')
