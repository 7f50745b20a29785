#include "cli/groups.h"
#include "cli/manual.h"
#include "cli/session/commands.h"

int help_show(const char *name, bool as_manual, struct error *err)
{
	const struct command *command = name ? command_find(name, err) : &general_command;

	if (!command)
		return -1;
	if (as_manual)
		return manual_show(command, err);
	if (name)
		command_print_help(command);
	else
		commands_print_overview();
	return STATUS_OK;
}

static int run(struct arguments *arguments, struct error *err)
{
	if (arguments_limit(arguments, 1, err))
		return -1;
	return help_show(arguments->operands[0], arguments->wants_manual, err);
}

const struct command help_command = {
	.name = "help",
	.summary = "Describe the commands",
	.usage = "[--man] [COMMAND]",
	.description = "Lists the commands, or describes one.",
	.example = "sillage help enable-event",
	.run = run,
};
