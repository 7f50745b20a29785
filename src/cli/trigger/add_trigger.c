#include <stdlib.h>
#include <string.h>

#include "cli/mi/reports.h"
#include "cli/report.h"
#include "cli/trigger/clause.h"
#include "cli/trigger/commands.h"
#include "ctl/triggers.h"
#include "filter/rule.h"

static const struct command_option options[] = {
	{ CLAUSE_CONDITION, "condition", "CONDITION", "Begin the condition" },
	{ CLAUSE_ACTION, "action", "ACTION", "Begin an action; repeatable" },
	{ CLAUSE_NAME, "name", "NAME", "Name the trigger, a pattern of events or a snapshot" },
	{ CLAUSE_OWNER, "owner-uid", "USER", "Add the trigger for USER (root only)" },
	{ CLAUSE_TYPE, "type", "TYPE", "The type of the events, or of the map channel" },
	{ CLAUSE_LOCATION, "location", "LOCATION", "Where a probe goes, as for `enable-event`" },
	{ CLAUSE_EVENT_NAME, "event-name", "NAME", "Name its event NAME, not LOCATION" },
	{ CLAUSE_EXCLUDE, "exclude-name", "PATTERN",
	  "Leave out the events that match; repeatable" },
	{ CLAUSE_LOG_LEVEL, "log-level", "LEVEL[..]",
	  "Take events of LEVEL; with `..`, more severe ones too" },
	{ CLAUSE_FILTER, "filter", "EXPRESSION", "Take events for which EXPRESSION is true" },
	{ CLAUSE_CAPTURE, "capture", "FIELD", "Put FIELD in notifications; repeatable" },
	{ OPTION_SESSION, "session", "SESSION", "The session to observe, or to count in" },
	{ OPTION_CHANNEL, "channel", "CHANNEL", "Its channel, or its map channel" },
	{ CLAUSE_DOMAIN, "domain", "DOMAIN", "That of the channel: `user` or `kernel`" },
	{ CLAUSE_SIZE, "threshold-size", "SIZE", "A threshold in bytes (also -t)" },
	{ CLAUSE_RATIO, "threshold-ratio", "RATIO", "A threshold as a share of a buffer, 0 to 1" },
	{ CLAUSE_KEY, "key", "TEMPLATE", "The key; it may have {event_name} and {provider_name}" },
	{ CLAUSE_RATE, "rate-policy", "POLICY", "Act `every:COUNT` times, or `once-after:COUNT`" },
	{ CLAUSE_PATH, "path", "DIR", "Write the snapshot to DIR" },
	{ CLAUSE_URL, "url", "URL", "Or to net://HOST, or file://DIR" },
	{ CLAUSE_MAX_SIZE, "max-size", "SIZE", "Keep the snapshot within SIZE" },
	RELAY_OPTIONS,
	{ 0 },
};

/* The trigger's own options come before the first clause, or in one that has no use for them. */
static const struct clause_syntax own_syntax = { { CLAUSE_NAME, CLAUSE_OWNER } };

struct reader {
	const struct arguments *arguments;
	size_t next; /* the place of the option to read */
	struct clause own, clause;
	bool has_condition;
};

static bool syntax_has(const struct clause_syntax *syntax, int id)
{
	for (const int *known = syntax->options; *known; known++)
		if (*known == id)
			return true;
	return false;
}

static bool begins_clause(const struct given_option *option)
{
	return option->id == CLAUSE_CONDITION || option->id == CLAUSE_ACTION;
}

static int place_option(struct reader *reader, const struct clause_syntax *syntax,
			struct given_option option, struct error *err)
{
	struct clause *home = &reader->clause;

	if (option.id == CLAUSE_TYPE && option.is_letter && syntax_has(syntax, CLAUSE_SIZE))
		option = (struct given_option){ CLAUSE_SIZE, "threshold-size", option.value };
	if (!syntax_has(syntax, option.id))
		home = syntax_has(&own_syntax, option.id) ? &reader->own : NULL;
	if (!home && !reader->clause.title)
		return error_set(err, EINVAL, "`--%s` goes after `--condition` or `--action`",
				 option.name);
	if (!home)
		return error_set(
			err, EINVAL,
			"`%s` has no option `--%s`\n"
			"An option belongs to the last `--condition` or `--action` before it.",
			reader->clause.title, option.name);
	if (option.id != CLAUSE_CAPTURE && option.id != CLAUSE_EXCLUDE &&
	    arguments_find(&home->arguments, option.id))
		return error_set(err, EINVAL, "`%s` is given `--%s` twice", home->title,
				 option.name);
	home->arguments.options[home->arguments.option_count++] = option;
	return 0;
}

/* Takes what there is up to the next clause. */
static int gather(struct reader *reader, const char *title, const struct clause_syntax *syntax,
		  struct error *err)
{
	const struct arguments *all = reader->arguments;
	struct arguments *taken = &reader->clause.arguments;
	size_t first = reader->next ? all->options[reader->next - 1].operands_before : 0;
	size_t end;

	reader->clause.title = title;
	taken->option_count = 0;
	for (; reader->next < all->option_count && !begins_clause(&all->options[reader->next]);
	     reader->next++)
		if (place_option(reader, syntax, all->options[reader->next], err))
			return -1;
	end = reader->next < all->option_count ? all->options[reader->next].operands_before
					       : all->operand_count;
	taken->operands = all->operands + first;
	taken->operand_count = end - first;
	return arguments_limit(taken, syntax->has_operand, err);
}

static int read_clause(struct reader *reader, struct trigger *trigger, struct error *err)
{
	const struct given_option *opening = &reader->arguments->options[reader->next++];
	const bool is_action = opening->id == CLAUSE_ACTION;
	const struct clause_syntax *syntaxes = is_action ? action_syntaxes : condition_syntaxes;
	int kind = option_choose(opening, is_action ? action_names : condition_names, err);
	struct action *action;

	if (kind < 0 || gather(reader, opening->value, &syntaxes[kind], err))
		return -1;
	if (is_action) {
		action = trigger_add_action(trigger, kind, err);
		return action ? action_read(&reader->clause, action, err) : -1;
	}
	if (reader->has_condition)
		return error_set(err, EINVAL, "a trigger has only one `--condition`");
	reader->has_condition = true;
	trigger->condition.kind = kind;
	return condition_read(&reader->clause, &trigger->condition, err);
}

static int read_clauses(struct reader *reader, struct trigger *trigger, struct error *err)
{
	const struct given_option *owner;

	if (gather(reader, NULL, &(struct clause_syntax){ { 0 } }, err))
		return -1;
	while (reader->next < reader->arguments->option_count)
		if (read_clause(reader, trigger, err))
			return -1;
	if (!reader->has_condition || !trigger->actions.count)
		return error_set(err, EINVAL,
				 "a trigger needs %s\n`sillage help add-trigger` lists them.",
				 reader->has_condition ? "an `--action`" : "a `--condition`");
	owner = arguments_find(&reader->own.arguments, CLAUSE_OWNER);
	trigger->has_owner = owner != NULL;
	if (owner && option_user(owner, &trigger->owner, err))
		return -1;
	return clause_copy(&reader->own, CLAUSE_NAME, NULL, &trigger->name, err);
}

static int read_trigger(const struct arguments *arguments, struct trigger *trigger,
			struct error *err)
{
	struct given_option own[CLAUSE_MAX_OPTIONS];
	struct given_option *taken = calloc(arguments->option_count + 1, sizeof(*taken));
	struct reader reader = { arguments, .own = { "the trigger", { own } },
				 .clause = { NULL, { taken } } };
	int result = taken ? read_clauses(&reader, trigger, err) : error_no_memory(err);

	free(taken);
	if (result || trigger_validate(trigger, err))
		return -1;
	return condition_check_expressions(&trigger->condition, err);
}

static int run(struct arguments *arguments, struct error *err)
{
	struct trigger trigger = { 0 };
	const struct list triggers = { &(void *){ &trigger }, 1 };
	struct list warnings = { 0 };
	int result = -1;

	if (!read_trigger(arguments, &trigger, err) &&
	    !ctl_add_triggers(&triggers, &warnings, err)) {
		mi_trigger(&trigger, VIEW_BRIEF);
		report_progress("Added trigger `%s`.", trigger.name);
		report_warnings(&warnings);
		result = STATUS_OK;
	}
	list_release(&warnings, free);
	schema_release(&trigger_schema, &trigger);
	return result;
}

const struct command add_trigger_command = {
	.name = "add-trigger",
	.summary = "Count, notify or control a session when something happens",
	.usage = "[--name=NAME] --condition=CONDITION ... (--action=ACTION ...)...",
	.description =
		"Adds a trigger, which runs its actions in order each time its condition is met. The\n"
		"sessions and channels that it names may be made later. An option belongs to the last\n"
		"--condition or --action before it.\n"
		"\n"
		"Conditions:\n"
		"  event-rule-matches --type=user [--name=PATTERN] [--exclude-name] [--log-level]\n"
		"                     [--filter] [--capture]\n"
		"  event-rule-matches --type=(kernel:tracepoint | kernel:syscall[:entry | :exit])\n"
		"                     [--name=PATTERN] [--filter] [--capture]\n"
		"  event-rule-matches --type=(kernel:kprobe | kernel:uprobe) --location\n"
		"                     [--event-name] [--filter] [--capture]\n"
		"  channel-buffer-usage-ge, channel-buffer-usage-le\n"
		"                     --session --channel --domain=(user | kernel)\n"
		"                     (--threshold-ratio | --threshold-size)\n"
		"  session-consumed-size-ge --session --threshold-size\n"
		"  session-rotation-starts, session-rotation-finishes --session\n"
		"\n"
		"Actions:\n"
		"  incr-map-value --session --channel --type=(user | kernel) --key\n"
		"  notify [--rate-policy]\n"
		"  start-session, stop-session, rotate-session SESSION [--rate-policy]\n"
		"  snapshot-session SESSION [--name] [--path | --url] [--max-size] [--rate-policy]",
	.example =
		"sillage add-trigger --condition=event-rule-matches --type=user --name='myapp:*' \\\n"
		"      --action=incr-map-value --session=web --channel=counters --type=user \\\n"
		"      --key='{event_name}'",
	.options = options,
	.run = run,
};
