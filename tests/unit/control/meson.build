unit_tests += {
  'model': [files('model.c'), model],
  'wire': [files('wire.c'), control_protocol],
}
