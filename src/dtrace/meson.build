subdir('engine')
subdir('process')
subdir('providers')

dtrace_dependencies = [base, dlang, dtrace_engine, dtrace_providers, threads]
dtrace_archive = static_library('dtrace',
  'driver.c', 'errors.c', 'handle.c', 'options.c', 'processes.c', 'run.c',
  'aggregate/join.c', 'aggregate/numbers.c', 'aggregate/order.c', 'aggregate/store.c',
  'aggregate/walk.c',
  'compile/arguments.c', 'compile/preprocess.c', 'compile/probes.c', 'compile/program.c',
  'compile/stability.c', 'compile/statements.c',
  'consume/actions.c', 'consume/consume.c', 'consume/enablings.c', 'consume/handlers.c',
  'print/addresses.c', 'print/aggregations.c', 'print/conversion.c', 'print/format.c',
  'print/histogram.c', 'print/output.c', 'print/types.c', 'print/value.c',
  dtrace_process_api,
  dependencies: dtrace_dependencies,
)

# `sillage` takes the archive, so that it has no more libraries to find and load when it starts.
dtrace = declare_dependency(dependencies: dtrace_dependencies, link_with: dtrace_archive)

shared_library('sillage-dtrace',
  link_whole: dtrace_archive,
  dependencies: dtrace_dependencies,
  link_depends: 'exports.map',
  link_args: [
    '-Wl,--version-script=' + meson.current_source_dir() / 'exports.map',
    # The kernel keeps a pointer to the last restartable sequence that each thread ran.
    '-Wl,-z,nodelete',
  ],
  soversion: 0,
  install: true,
)
