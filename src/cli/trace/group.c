#include "cli/groups.h"
#include "cli/trace/view.h"

static const struct command *const commands[] = { &view_command, NULL };

const struct command_group trace_commands = { "Read traces", commands };
