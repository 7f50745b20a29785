#include "cli/groups.h"
#include "cli/storage/commands.h"

static const struct command *const commands[] = {
	&snapshot_command, &rotate_command,	&enable_rotation_command, &disable_rotation_command,
	&clear_command,	   &regenerate_command, &crash_command,		  NULL,
};

const struct command_group storage_commands = { "Keep a flight recorder", commands };
