#include "cli/groups.h"
#include "cli/saved/commands.h"

static const struct command *const commands[] = { &save_command, &load_command, NULL };

const struct command_group saved_commands = { "Keep sessions in files", commands };
