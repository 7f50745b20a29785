output = declare_dependency(
  dependencies: [ctf_write, model, ring, threads],
  link_with: static_library('output',
    'excerpt.c', 'loss_tally.c', 'packet_file.c', 'recovery.c', 'retention.c', 'stored_buffer.c',
    'stream_file.c', 'trace_files.c', 'trace_folder.c', 'trace_store.c', 'remote.c',
    'relay/accounts.c', 'relay/link.c', 'relay/protocol.c',
    'relay/relay.c', 'relay/sender.c', 'relay/streams.c',
    dependencies: [ctf_write, model, ring, threads],
  ),
)
