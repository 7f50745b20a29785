cli_sources += files(
  'group.c',
  # One file a command.
  'add_trigger.c', 'list_triggers.c', 'listen.c', 'remove_trigger.c',
  # The parts of `add-trigger` and of `listen`.
  'action.c', 'announce.c', 'clause.c', 'condition.c',
)
cli_dependencies += [ctl, export, filter]
