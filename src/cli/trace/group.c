#include "cli/groups.h"
#include "cli/trace/export.h"
#include "cli/trace/locks.h"
#include "cli/trace/stats.h"
#include "cli/trace/view.h"

static const struct command *const commands[] = { &view_command, &stats_command, &export_command,
						  &locks_command, NULL };

const struct command_group trace_commands = { "Read traces", commands };
