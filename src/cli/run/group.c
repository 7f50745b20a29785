#include "cli/groups.h"

static const struct command *const commands[] = { NULL };

const struct command_group run_commands = { "Trace one command", commands };
