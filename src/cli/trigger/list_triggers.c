#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/render.h"
#include "cli/mi/reports.h"
#include "cli/trigger/commands.h"
#include "ctl/triggers.h"
#include "event/level.h"

static const char *const condition_titles[] = {
	[CONDITION_EVENT_RULE] = "event rule matches",
	[CONDITION_BUFFER_USAGE_HIGH] = "buffer usage high",
	[CONDITION_BUFFER_USAGE_LOW] = "buffer usage low",
	[CONDITION_CONSUMED_SIZE] = "session consumed size",
	[CONDITION_ROTATION_STARTS] = "session rotation ongoing",
	[CONDITION_ROTATION_FINISHES] = "session rotation completed",
};

static const char *const action_titles[] = {
	[ACTION_NOTIFY] = "notify",
	[ACTION_INCREMENT] = "increment value of map",
	[ACTION_START_SESSION] = "start session",
	[ACTION_STOP_SESSION] = "stop session",
	[ACTION_ROTATE_SESSION] = "rotate session",
	[ACTION_SNAPSHOT_SESSION] = "snapshot session",
};

/* Appends a user's text between two of ours, or nothing if there is none. */
static void put(struct buffer *out, const char *before, const char *text, const char *after)
{
	if (!text)
		return;
	buffer_puts(out, before);
	render_printable(out, text_bytes(text), "");
	buffer_puts(out, after);
}

static void put_errors(struct buffer *out, int indent, const char *what, uint64_t count)
{
	buffer_printf(out, "%*serrors:%s\n", indent, "", count ? "" : " none");
	if (count)
		buffer_printf(out, "%*s  %s: %" PRIu64 "\n", indent, "", what, count);
}

static void put_location(struct buffer *out, const struct probe_location *location)
{
	char *text = probe_location_text(location);

	if (location->binary)
		buffer_printf(out, ", location type: %s", location->provider ? "SDT" : "ELF");
	put(out, ", location: ", text && location->binary ? strchr(text, ':') + 1 : text, "");
	out->failed |= !text;
	free(text);
}

static void put_rule(struct buffer *out, const struct event_rule *rule)
{
	put(out, "    rule: ", rule->pattern, " (type: ");
	if (rule->kind <= RULE_KERNEL_TRACEPOINT)
		buffer_printf(out, "%s tracepoint", domain_names[event_rule_domain(rule)]);
	else
		buffer_puts(out, rule_kind_names[rule->kind]);
	if (rule->kind == RULE_SYSCALL)
		buffer_printf(out, ":%s", syscall_side_names[rule->side]);
	if (event_rule_is_probe(rule))
		put_location(out, &rule->location);
	put(out, ", filter: ", rule->filter, "");
	if (rule->level_match != LEVEL_ANY)
		buffer_printf(out, ", log level %s %s",
			      rule->level_match == LEVEL_EXACTLY ? "is" : "at least",
			      level_name(rule->level) + strlen("TRACE_"));
	for (size_t i = 0; i < rule->exclusions.count; i++)
		put(out, i ? "," : ", exclusions: ", rule->exclusions.items[i], "");
	buffer_puts(out, ")\n");
}

static void put_condition(struct buffer *out, const struct condition *condition)
{
	buffer_printf(out, "  condition: %s\n", condition_titles[condition->kind]);
	if (condition->rule)
		put_rule(out, condition->rule);
	for (size_t i = 0; i < condition->captures.count; i++)
		put(out, i ? "      - " : "    captures:\n      - ", condition->captures.items[i],
		    "\n");
	put(out, "    session name: ", condition->session, "\n");
	put(out, "    event record channel name: ", condition->channel,
	    condition->domain == DOMAIN_KERNEL ? "\n    domain: kernel\n"
					       : "\n    domain: user space\n");
	if (condition->has_ratio)
		buffer_printf(out, "    threshold (ratio): %.2f\n", condition->threshold_ratio);
	else if (condition->channel)
		buffer_printf(out, "    threshold (bytes): %" PRIu64 "\n",
			      condition->threshold_bytes);
	else if (condition->kind == CONDITION_CONSUMED_SIZE)
		buffer_printf(out, "    threshold: %" PRIu64 " bytes\n",
			      condition->threshold_bytes);
}

static void put_action(struct buffer *out, const struct action *action)
{
	buffer_printf(out, "    %s", action_titles[action->kind]);
	put(out, " `", action->channel, "` of session");
	put(out, " `", action->session, "`");
	put(out,
	    action->domain == DOMAIN_KERNEL ? " (channel type: Linux kernel), key template: `"
					    : " (channel type: user space), key template: `",
	    action->key, "`");
	put(out, ", path: ", action->snapshot_path, "");
	put(out, ", name: ", action->snapshot_name, "");
	if (action->snapshot_max_size)
		buffer_printf(out, ", max size: %" PRIu64, action->snapshot_max_size);
	if (action->rate.kind != RATE_EVERY || action->rate.count > 1)
		buffer_printf(out, ", rate policy: %s %" PRIu64 " occurrences",
			      action->rate.kind == RATE_EVERY ? "every" : "once after",
			      action->rate.count);
	buffer_puts(out, "\n");
	put_errors(out, 6, "total execution failures", action->stats.failures);
	put(out, "        last failure: ", action->stats.last_failure, "\n");
}

static void put_trigger(struct buffer *out, const struct trigger *trigger)
{
	const struct action *action;

	put(out, "- name: ", trigger->name, "\n");
	buffer_printf(out, "  owner uid: %" PRIu32 "\n", trigger->owner);
	put_condition(out, &trigger->condition);
	put_errors(out, 4, "discarded tracer messages", trigger->discarded);
	if (trigger->skipped)
		buffer_printf(out, "    skipped by the kernel: up to %" PRIu64 "\n",
			      trigger->skipped);
	buffer_puts(out, "  actions:\n");
	list_for_each(action, &trigger->actions)
		put_action(out, action);
	put_errors(out, 2, NULL, 0);
}

static int compare_triggers(const void *left, const void *right)
{
	const struct trigger *const *one = left, *const *other = right;
	int order = strcmp((*one)->name, (*other)->name);

	return order ? order : (*one)->owner < (*other)->owner ? -1 : 1;
}

static int print_triggers(const struct list *triggers, struct error *err)
{
	struct buffer text = { 0 };
	int result = 0;

	for (size_t i = 0; !result && i < triggers->count; i++) {
		buffer_truncate(&text, 0);
		put_trigger(&text, triggers->items[i]);
		result = buffer_check(&text, err);
		if (!result)
			fputs(text.data, stdout);
	}
	buffer_release(&text);
	return result;
}

static int run(struct arguments *arguments, struct error *err)
{
	const struct trigger *trigger;
	struct list triggers = { 0 };
	int result;

	if (arguments_limit(arguments, 0, err) || ctl_list_triggers(&triggers, err))
		return -1;
	if (triggers.count)
		qsort(triggers.items, triggers.count, sizeof(*triggers.items), compare_triggers);
	list_for_each(trigger, &triggers)
		mi_trigger(trigger, VIEW_FULL);
	result = mi_output ? 0 : print_triggers(&triggers, err);
	schema_release_list(&trigger_schema, &triggers);
	return result;
}

const struct command list_triggers_command = {
	.name = "list-triggers",
	.summary = "Show the triggers",
	.usage = "",
	.description =
		"Shows your triggers, or everybody's for root, each with the matches that it had no\n"
		"room for and the actions that failed.",
	.example = "sillage list-triggers",
	.run = run,
};
