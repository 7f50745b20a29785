#include "cli/report.h"
#include "cli/session/commands.h"
#include "cli/session/listing.h"

static const struct command_option options[] = {
	{ OPTION_USERSPACE, "userspace", NULL, "Show the user-space domain" },
	{ OPTION_KERNEL, "kernel", NULL, "Show the kernel domain" },
	LISTING_OPTIONS,
	{ 0 },
};

static int run(struct arguments *arguments, struct error *err)
{
	if (arguments->operand_count) {
		error_format(err, EINVAL,
			     "unexpected argument `%.255s`\n"
			     "`sillage list SESSION` shows a session other than the current one.",
			     arguments->operands[0]);
		return report_failure(err, STATUS_UNKNOWN_COMMAND);
	}
	return listing_show_session(arguments, NULL, LISTING_CHANNELS, err);
}

const struct command status_command = {
	.name = "status",
	.summary = "Show the current session",
	.usage = "[OPTIONS]",
	.description =
		"Shows the current session with its channels and rules, and warns of any event\n"
		"that was lost.",
	.example = "sillage status",
	.options = options,
	.run = run,
};
