#include "cli/groups.h"

#include <stdio.h>
#include <string.h>

static const struct command_group *const groups[] = {
	&run_commands,	   &trace_commands, &session_commands, &storage_commands, &map_commands,
	&trigger_commands, &saved_commands, &script_commands,  &doctor_commands
};

static const char *const unsupported_commands[] = {
	"metadata",
	"reclaim-memory",
};

static const struct command_option general_options[] = {
	{ GENERAL_NO_SESSIOND, "no-sessiond", NULL, "Do not let `create` start a daemon" },
	{ GENERAL_SESSIOND_PATH, "sessiond-path", "PATH",
	  "Have `create` start PATH as the daemon" },
	{ GENERAL_MI, "mi", "FORMAT", "Write the result for programs, as `xml` or `json`" },
	{ GENERAL_GROUP, "group", "GROUP",
	  "Reach root's daemon as a member of GROUP, not of `tracing`" },
	{ GENERAL_QUIET, "quiet", NULL, "Print no confirmation, warning or error" },
	{ GENERAL_VERBOSE, "verbose", NULL, "Say more, on standard error" },
	{ GENERAL_LIST_COMMANDS, "list-commands", NULL, "List the commands, for shell completion" },
	{ GENERAL_COMPLETE, "complete", NULL, "Complete the last of the words after `--`" },
	{ GENERAL_WRITE_MANUAL, "write-manual", "DIR", "Write the manual pages to DIR" },
	{ GENERAL_VERSION, "version", NULL, "Show the version" },
	{ GENERAL_RELAYD_PATH, "relayd-path", "PATH" },
	{ 0 },
};

const struct command general_command = {
	.summary = "Trace programs and the kernel",
	.usage = "[GENERAL OPTIONS] COMMAND [OPTIONS]",
	.description =
		"Records, counts and filters the events of programs and of the kernel, and reads\n"
		"the traces. It takes the commands of LTTng, and runs D programs.",
	.example = "sillage record -o trace -- ./shop && sillage view trace",
	.options = general_options,
	.runs_program = true,
};

const struct command_group *command_group_at(size_t index)
{
	return index < ARRAY_SIZE(groups) ? groups[index] : NULL;
}

const struct command *command_find(const char *name, struct error *err)
{
	groups_for_each(group)
		commands_for_each(command, group)
			if (!strcmp((*command)->name, name))
				return *command;
	error_format(err, ENOENT, "`%.64s` is not a command\n`sillage help` lists the commands.",
		     name);
	for (size_t i = 0; i < ARRAY_SIZE(unsupported_commands); i++)
		if (!strcmp(unsupported_commands[i], name))
			error_format(err, ENOTSUP, "the command `%s` is not supported", name);
	return NULL;
}

void commands_print_overview(void)
{
	printf("Usage: sillage %s\n\n%s\n", general_command.usage, general_command.description);
	groups_for_each(group) {
		printf("\n%s:\n", group->title);
		commands_for_each(command, group)
			printf("  %-18s%s\n", (*command)->name, (*command)->summary);
	}
	puts("\nGeneral options:");
	command_print_options(&general_command);
	printf("\nExample:\n  %s\n\n`sillage help COMMAND` describes one command.\n",
	       general_command.example);
}

void commands_list_names(void)
{
	groups_for_each(group)
		commands_for_each(command, group)
			puts((*command)->name);
}
