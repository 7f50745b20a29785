cli_sources += files(
  'group.c',
  # One file a command.
  'add_trigger.c', 'list_triggers.c', 'remove_trigger.c',
  # The parts of `add-trigger`.
  'action.c', 'clause.c', 'condition.c',
)
cli_dependencies += [ctl, filter]
