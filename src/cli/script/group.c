#include "cli/groups.h"
#include "cli/script/commands.h"

static const struct command *const commands[] = { &script_command, NULL };

const struct command_group script_commands = { "Compute with D", commands };
