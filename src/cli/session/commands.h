#pragma once

#include "cli/command.h"

extern const struct command add_context_command, create_command, daemon_command, destroy_command,
	disable_channel_command, disable_event_command, enable_channel_command,
	enable_event_command, help_command, list_command, set_session_command, start_command,
	status_command, stop_command, track_command, untrack_command, version_command;

void version_print(void);
/* Describes a command, or the whole program if `name` is NULL. Returns as a command does. */
int help_show(const char *name, bool as_manual, struct error *err);
