#include <locale.h>
#include <string.h>

#include "cli/groups.h"
#include "cli/report.h"

static const struct command_group *const groups[] = { &run_commands, &trace_commands,
						      &session_commands };

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(groups); i++)
		for (const struct command *const *command = groups[i]->commands; *command;
		     command++)
			if (!strcmp((*command)->name, name))
				return *command;
	return NULL;
}

int main(int argc, char **argv)
{
	const struct command *command = argc > 1 ? find_command(argv[1]) : NULL;
	struct arguments arguments;
	struct error err;
	int status;

	setlocale(LC_CTYPE, "");
	if (!command)
		return STATUS_UNKNOWN_COMMAND;
	status = arguments_parse(command, argc - 1, argv + 1, &arguments, &err);
	if (!status && arguments.wants_help)
		command_print_help(command);
	else if (!status)
		status = command->run(&arguments, &err);
	arguments_release(&arguments);
	if (status < 0)
		report_error(&err);
	return status < 0 ? STATUS_ERROR : status;
}
