#include "cli/groups.h"
#include "cli/session/commands.h"

static const struct command *const commands[] = {
	&create_command,       &enable_channel_command, &disable_channel_command,
	&enable_event_command, &disable_event_command,	&add_context_command,
	&track_command,	       &untrack_command,	&start_command,
	&stop_command,	       &destroy_command,	&list_command,
	&status_command,       &set_session_command,	&daemon_command,
	&version_command,      &help_command,		NULL,
};

const struct command_group session_commands = { "Control sessions", commands };
