#include "cli/groups.h"

static const struct command *const commands[] = { NULL };

const struct command_group session_commands = { "Control sessions", commands };
