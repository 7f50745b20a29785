/* The commands, a folder to each group. */
#pragma once

#include "cli/command.h"

extern const struct command_group doctor_commands, map_commands, run_commands, saved_commands,
	script_commands, session_commands, storage_commands, trace_commands, trigger_commands;

/* The program itself, with the options that go before a command. It has no name. */
extern const struct command general_command;

enum {
	GENERAL_MI = 'm',
	GENERAL_GROUP = 'g',
	GENERAL_NO_SESSIOND = 'n',
	GENERAL_QUIET = 'q',
	GENERAL_VERBOSE = 'v',
	GENERAL_VERSION = 'V',
	GENERAL_SESSIOND_PATH = OPTION_LONG_ONLY,
	GENERAL_LIST_COMMANDS,
	GENERAL_COMPLETE,
	GENERAL_WRITE_MANUAL,
	GENERAL_RELAYD_PATH,
};

/* NULL past the last one. */
const struct command_group *command_group_at(size_t index);

#define groups_for_each(group)                                                                \
	for (size_t group##_at = 0; command_group_at(group##_at); group##_at++)               \
		for (const struct command_group *group = command_group_at(group##_at); group; \
		     (group) = NULL)

/* NULL, with the code ENOTSUP for a command of LTTng's that we lack and ENOENT for any other. */
const struct command *command_find(const char *name, struct error *err);
/* The help of the whole program. */
void commands_print_overview(void);
void commands_list_names(void);
