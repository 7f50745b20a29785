math = cc.find_library('m')

unit_tests += {
  'bpf-programs': [files('programs.c'), [bpf, threads]],
  'bpf-differential': [files('differential.c'), bpf],
  'filter-syntax': [files('filter_syntax.c'), filter],
  'filter-meaning': [files('filter_meaning.c'), [filter, math]],
  'filter-ranges': [files('filter_ranges.c'), filter],
  'filter-random': [files('filter_random.c'), [filter, math]],
}
