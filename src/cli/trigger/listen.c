#include <stdio.h>
#include <string.h>

#include "base/raw.h"
#include "base/units.h"
#include "cli/report.h"
#include "cli/trigger/announce.h"
#include "cli/trigger/commands.h"
#include "ctl/notifications.h"
#include "ctl/triggers.h"

enum {
	FORMAT = 'f',
	LIMIT = OPTION_LONG_ONLY,
};

static const struct command_option options[] = {
	{ FORMAT, "format", "FORMAT", "`text` (default), or `jsonl` for a JSON object a line" },
	{ LIMIT, "limit", "COUNT", "End after COUNT notifications" },
	{ 0 },
};

static bool notifies(const struct trigger *trigger)
{
	const struct action *action;

	list_for_each(action, &trigger->actions)
		if (action->kind == ACTION_NOTIFY)
			return true;
	return false;
}

/* `names` end in NULL; with none, every trigger is meant. */
static bool is_meant(const struct trigger *trigger, char *const *names)
{
	for (char *const *name = names; *name; name++)
		if (!strcmp(*name, trigger->name))
			return true;
	return !*names;
}

static int check_name(const struct list *triggers, const char *name, struct error *err)
{
	const struct trigger *trigger;
	bool exists = false;

	list_for_each(trigger, triggers) {
		if (strcmp(trigger->name, name) != 0)
			continue;
		if (notifies(trigger))
			return 0;
		exists = true;
	}
	if (exists)
		return error_set(err, EINVAL, "trigger `%s` has no `notify` action", name);
	return error_set(
		err, ENOENT,
		"there is no trigger named `%.255s`\n`sillage list-triggers` shows the names.",
		name);
}

static int subscribe_to_named(const struct ctl_listener *listener, const struct list *triggers,
			      char *const *names, struct error *err)
{
	const struct trigger *trigger;

	for (char *const *name = names; *name; name++)
		if (check_name(triggers, *name, err))
			return -1;
	list_for_each(trigger, triggers)
		if (is_meant(trigger, names) && ctl_subscribe(listener, &trigger->condition, err) &&
		    err->code != EEXIST)
			return -1;
	return 0;
}

static int subscribe(const struct ctl_listener *listener, char *const *names, struct error *err)
{
	struct list triggers = { 0 };
	int result;

	if (!*names)
		return ctl_subscribe(listener, NULL, err);
	if (ctl_list_triggers(&triggers, err))
		return -1;
	result = subscribe_to_named(listener, &triggers, names, err);
	schema_release_list(&trigger_schema, &triggers);
	return result;
}

/* Returns how many lines it printed. */
static int print_next(const struct ctl_listener *listener, char *const *names,
		      struct announcer *announcer, struct error *err)
{
	struct notification notification;
	bool is_wanted;

	if (ctl_next_notification(listener, &notification, err)) {
		if (err->code == ECONNRESET)
			return error_set(err, ECONNRESET, "the daemon has ended");
		return err->code == EINTR ? 0 : -1;
	}
	if (notification.dropped)
		report_warning("missed %s notification%s, which came faster than they were read",
			       format_count(notification.dropped).text,
			       plural(notification.dropped));
	/* Other triggers may have the same condition. */
	is_wanted = notification.trigger && is_meant(notification.trigger, names);
	if (is_wanted)
		announce(announcer, &notification, clock_ns(CLOCK_REALTIME));
	schema_release(&notification_schema, &notification);
	if (!is_wanted || buffer_check(&announcer->line, err))
		return is_wanted ? -1 : 0;
	if (puts(announcer->line.data) < 0 || fflush(stdout))
		return error_errno(err, "cannot write to standard output");
	return 1;
}

static int run(struct arguments *arguments, struct error *err)
{
	static const char *const formats[] = { "text", "jsonl", NULL };
	const struct given_option *limit = arguments_find(arguments, LIMIT);
	int result = arguments_choose(arguments, FORMAT, formats, err);
	struct announcer announcer = { .is_json = result == 1 };
	struct ctl_listener listener;
	uint64_t left = UINT64_MAX;

	if (result < 0 || (limit && option_number(limit, 1, &left, err)) ||
	    ctl_listen(&listener, err))
		return -1;
	result = subscribe(&listener, arguments->operands, err);
	/* A script can wait for this line before it causes what it wants to hear of. */
	if (!result && !report_quiet)
		fputs("Listening for notifications.\n", stderr);
	while (result >= 0 && (left -= (uint64_t)result))
		result = print_next(&listener, arguments->operands, &announcer, err);
	announcer_release(&announcer);
	ctl_listener_close(&listener);
	return result < 0 ? -1 : STATUS_OK;
}

const struct command listen_command = {
	.name = "listen",
	.summary = "Print notifications as they come",
	.usage = "[OPTIONS] [TRIGGER...]",
	.description =
		"Prints a line, with the captured values, each time that one of the triggers runs its\n"
		"`notify` action. Without TRIGGER, listens to all, even those added later. It says on\n"
		"standard error when it is ready, and how many notifications it missed, if any.",
	.example = "sillage listen --format=jsonl --limit=1 on-error",
	.options = options,
	.run = run,
};
