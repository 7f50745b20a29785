#include <string.h>
#include <unistd.h>

#include "cli/mi/reports.h"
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

/* The report holds the whole trigger, which is gone afterwards. */
static int remove_trigger(char *name, const uint32_t *owner, struct error *err)
{
	const struct trigger *trigger;
	struct list triggers = { 0 };
	int result = mi_output ? ctl_list_triggers(&triggers, err) : 0;

	if (!result)
		result = ctl_remove_triggers(&(struct list){ &(void *){ name }, 1 }, owner, err);
	list_for_each(trigger, &triggers)
		if (!result && !strcmp(trigger->name, name) &&
		    trigger->owner == (owner ? *owner : geteuid()))
			mi_trigger(trigger, VIEW_BRIEF);
	schema_release_list(&trigger_schema, &triggers);
	return result;
}

static int run(struct arguments *arguments, struct error *err)
{
	const struct given_option *owner = arguments_find(arguments, OWNER);
	uint32_t user;

	if (!arguments->operand_count)
		return error_set(err, EINVAL,
				 "the name of the trigger is missing\n"
				 "`sillage list-triggers` shows the names.");
	if (arguments_limit(arguments, 1, err) || (owner && option_user(owner, &user, err)) ||
	    remove_trigger(arguments->operands[0], owner ? &user : NULL, err))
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
