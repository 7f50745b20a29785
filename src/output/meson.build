output = declare_dependency(
  dependencies: [ctf_write, model, ring, threads],
  link_with: static_library('output', 'packet_file.c', 'stream_file.c', 'trace_folder.c',
    dependencies: [ctf_write, model, ring, threads],
  ),
)
