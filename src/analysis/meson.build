subdir('text')

analysis_dependencies = [base, ctf_read, text, cc.find_library('m'), cc.find_library('unistring')]
analysis = declare_dependency(
  dependencies: analysis_dependencies,
  link_with: static_library('analysis', 'fields.c', 'render.c', dependencies: analysis_dependencies),
)

subdir('stats')
subdir('export')
