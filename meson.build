project('sillage', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>=1.0',
  default_options: [
    'c_std=gnu11', 'buildtype=debugoptimized', 'warning_level=2', 'werror=true', 'libdir=lib',
  ],
)

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DSILLAGE_VERSION="@0@"'.format(meson.project_version()),
  '-fvisibility=hidden',
  '-Wshadow', '-Wstrict-prototypes', '-Wmissing-prototypes', '-Wwrite-strings', '-Wundef',
  '-Wformat=2', '-Wno-format-nonliteral', '-Wno-missing-field-initializers',
  language: 'c',
)

includes = include_directories('include', 'src')
threads = dependency('threads')
libuv = dependency('libuv')
json_c = dependency('json-c')

subdir('include')

# The layers, lowest first: a folder includes only those above it.
subdir('src/base')
subdir('src/event')
subdir('src/ring')
subdir('src/bpf')
subdir('src/model')
subdir('src/protocol')
subdir('src/druntime')
subdir('src/probe')
subdir('src/pthread')
subdir('src/filter')
subdir('src/dlang')
subdir('src/ctf')
subdir('src/kernel')
subdir('src/symbols')
subdir('src/output')
subdir('src/broker')
subdir('src/daemon')
subdir('src/ctl')
subdir('src/dtrace')
subdir('src/analysis')
subdir('src/cli')

subdir('packaging')
if get_option('tests')
  subdir('tests/unit')
endif
