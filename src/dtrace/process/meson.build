process_needs = [symbol_files, broker, kernel, threads]

dtrace_process = declare_dependency(
  dependencies: process_needs,
  link_with: static_library('dtrace-process',
    'activity.c', 'files.c', 'kernel_symbols.c', 'launch.c', 'names.c', 'processes.c',
    'sideband.c', 'spaces.c', 'watcher.c',
    dependencies: process_needs,
  ),
)

# Nothing in the library calls these.
dtrace_process_api = files('libproc.c', 'symbols_api.c')
