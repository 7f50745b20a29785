#include <stdio.h>

#include "cli/mi/reports.h"
#include "cli/session/commands.h"

void version_print(void)
{
	puts("sillage " SILLAGE_VERSION " (with the commands of LTTng 2.16)");
}

static int run(struct arguments *arguments, struct error *err)
{
	if (arguments_limit(arguments, 0, err))
		return -1;
	if (mi_output)
		mi_version();
	else
		version_print();
	return STATUS_OK;
}

const struct command version_command = {
	.name = "version",
	.summary = "Show the version",
	.usage = "",
	.description = "Shows the version of Sillage, and that of LTTng whose commands it follows.",
	.example = "sillage version",
	.run = run,
};
