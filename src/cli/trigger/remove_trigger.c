#include "cli/report.h"
#include "cli/session/options.h"
#include "cli/trigger/commands.h"
#include "ctl/triggers.h"

enum {
	OWNER = OPTION_FIRST_OWN
};

static const struct command_option options[] = {
	{ OWNER, "owner-uid", "USER", "Remove a trigger of USER (root only)" },
	{ 0 },
};

static int run(struct arguments *arguments, struct error *err)
{
	const struct given_option *owner = arguments_find(arguments, OWNER);
	const struct list names = { (void **)arguments->operands, 1 };
	uint32_t user;

	if (!arguments->operand_count)
		return error_set(err, EINVAL,
				 "the name of the trigger is missing\n"
				 "`sillage list-triggers` shows the names.");
	if (arguments_limit(arguments, 1, err) || (owner && option_user(owner, &user, err)) ||
	    ctl_remove_triggers(&names, owner ? &user : NULL, err))
		return -1;
	report_progress("Removed trigger `%s`.", arguments->operands[0]);
	return STATUS_OK;
}

const struct command remove_trigger_command = {
	.name = "remove-trigger",
	.summary = "Remove a trigger",
	.usage = "[OPTIONS] NAME",
	.description = "Removes a trigger. What it has counted stays in the map channels.",
	.example = "sillage remove-trigger trigger0",
	.options = options,
	.run = run,
};
