unit_tests += {
  'ring': [files('ring.c', 'hooked_writer.c'), ring],
  'clock': [files('clock.c'), ring],
  'classes': [files('classes.c'), event],
}
