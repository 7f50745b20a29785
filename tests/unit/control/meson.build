unit_tests += {
  'model': [files('model.c'), model],
  'triggers': [files('triggers.c'), tracer],
  'wire': [files('wire.c'), control_protocol],
}
