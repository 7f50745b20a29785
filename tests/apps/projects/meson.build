project('user', 'c')

executable('ours', 'ours.c',
  dependencies: [dependency('sillage'), dependency('sillage-ctl'), dependency('sillage-dtrace')],
)
executable('theirs', 'theirs.c', dependencies: dependency('lttng-ust', version: '>=2.13'))
