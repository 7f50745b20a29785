#include "cli/groups.h"

static const struct command *const commands[] = { NULL };

const struct command_group trace_commands = { "Read traces", commands };
