cli_sources += files(
  'doctor.c', 'findings.c', 'nearest.c', 'patient.c',
  # One file a kind of cause.
  'check_daemon.c', 'check_kernel.c', 'check_losses.c', 'check_process.c', 'check_rules.c',
  'check_sessions.c',
)
