#include "cli/groups.h"
#include "cli/run/commands.h"

static const struct command *const commands[] = { &record_command, NULL };

const struct command_group run_commands = { "Trace one command", commands };
