#include "cli/groups.h"
#include "cli/trigger/commands.h"

static const struct command *const commands[] = {
	&add_trigger_command,
	&list_triggers_command,
	&remove_trigger_command,
	&listen_command,
	NULL,
};

const struct command_group trigger_commands = { "React to events", commands };
