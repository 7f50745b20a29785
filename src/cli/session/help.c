#include "cli/groups.h"
#include "cli/session/commands.h"

static int run(struct arguments *arguments, struct error *err)
{
	const struct command *command;

	if (arguments_limit(arguments, 1, err))
		return -1;
	if (!arguments->operand_count) {
		commands_print_overview();
		return STATUS_OK;
	}
	command = command_find(arguments->operands[0], err);
	if (!command)
		return -1;
	command_print_help(command);
	return STATUS_OK;
}

const struct command help_command = {
	.name = "help",
	.summary = "Describe the commands",
	.usage = "[COMMAND]",
	.description = "Lists the commands, or describes one.",
	.example = "sillage help enable-event",
	.run = run,
};
