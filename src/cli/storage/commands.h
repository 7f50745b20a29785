#pragma once

#include "cli/command.h"

extern const struct command clear_command, crash_command, disable_rotation_command,
	enable_rotation_command, regenerate_command, rotate_command, snapshot_command;

/* Run under this name, the program is the `crash` command. */
#define CRASH_PROGRAM_NAME "lttng-crash"
