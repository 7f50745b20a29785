#pragma once

#include "cli/command.h"

extern const struct command add_trigger_command, list_triggers_command, listen_command,
	remove_trigger_command;
