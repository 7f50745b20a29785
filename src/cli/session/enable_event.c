#include <stdlib.h>

#include "cli/mi/reports.h"
#include "cli/report.h"
#include "cli/session/commands.h"
#include "cli/session/location.h"
#include "cli/session/options.h"
#include "ctl/client.h"
#include "filter/rule.h"
#include "model/validate.h"

enum {
	ALL = 'a',
	EXCLUDE = 'x',
	FILTER = 'f',
	LOGLEVEL = OPTION_FIRST_OWN,
	LOGLEVEL_ONLY,
	KIND, /* plus the enum rule_kind */
};

static const struct command_option options[] = {
	DOMAIN_OPTIONS,
	{ OPTION_CHANNEL, "channel", "CHANNEL", "Record to CHANNEL, not to " DEFAULT_CHANNEL_NAME },
	{ ALL, "all", NULL, "Take every event, like the pattern '*'" },
	{ EXCLUDE, "exclude", "PATTERN,...", "Leave out the events that match" },
	{ FILTER, "filter", "EXPRESSION", "Take only events for which EXPRESSION is true" },
	{ LOGLEVEL, "loglevel", "LEVEL", "Take only events at least as severe as LEVEL" },
	{ LOGLEVEL_ONLY, "loglevel-only", "LEVEL", "Take only events of exactly LEVEL" },
	{ KIND + RULE_KERNEL_TRACEPOINT, "tracepoint", NULL,
	  "The events are tracepoints (default)" },
	{ KIND + RULE_SYSCALL, "syscall", NULL, "They are system calls, at entry and exit" },
	{ KIND + RULE_KERNEL_PROBE, "probe", "LOCATION",
	  "Probe the kernel at SYMBOL[+OFFSET] or ADDRESS" },
	{ KIND + RULE_KERNEL_FUNCTION, "function", "LOCATION",
	  "Likewise, a function's entry and return" },
	{ KIND + RULE_USER_PROBE, "userspace-probe", "LOCATION",
	  "Probe PATH:SYMBOL or sdt:PATH:PROVIDER:NAME" },
	AGENT_OPTIONS,
	{ 0 },
};

static int read_level(const struct given_option *option, struct event_rule *rule, struct error *err)
{
	rule->level_match = option->id == LOGLEVEL ? LEVEL_AT_LEAST : LEVEL_EXACTLY;
	return parse_level(option->value, &rule->level, err);
}

static int read_exclusions(const char *text, struct event_rule *rule, struct error *err)
{
	struct list patterns = { 0 };
	int result = names_split(text, &patterns, err);

	for (size_t i = 0; !result && i < patterns.count; i++)
		result = event_rule_exclude(rule, patterns.items[i], err);
	list_release(&patterns, free);
	return result;
}

static int read_kind(const struct arguments *arguments, struct event_rule *rule, struct error *err)
{
	const struct given_option *chosen = NULL;

	arguments_for_each(option, arguments) {
		if (option->id < KIND)
			continue;
		if (chosen && option->id != chosen->id)
			return arguments_exclude(arguments, chosen->id, option->id, err);
		chosen = option;
	}
	rule->kind = chosen ? chosen->id - KIND : RULE_KERNEL_TRACEPOINT;
	if (options_domain(arguments) == DOMAIN_KERNEL)
		return chosen && event_rule_is_probe(rule) ? location_read(chosen->value, rule, err)
							   : 0;
	if (chosen && rule->kind != RULE_KERNEL_TRACEPOINT)
		return error_set(err, EINVAL, "`--%s` goes with `--kernel`", chosen->name);
	rule->kind = RULE_USER_TRACEPOINT;
	return 0;
}

/* Everything about a rule but its pattern. */
static int read_conditions(const struct arguments *arguments, struct event_rule *rule,
			   struct error *err)
{
	if (read_kind(arguments, rule, err) ||
	    arguments_exclude(arguments, LOGLEVEL, LOGLEVEL_ONLY, err))
		return -1;
	arguments_for_each(option, arguments) {
		if (option->id == EXCLUDE && read_exclusions(option->value, rule, err))
			return -1;
		if ((option->id == LOGLEVEL || option->id == LOGLEVEL_ONLY) &&
		    read_level(option, rule, err))
			return -1;
	}
	rule->filter = (char *)arguments_value(arguments, FILTER);
	return rule_check_filter(rule, err);
}

static int read_patterns(const struct arguments *arguments, bool is_probe, struct list *patterns,
			 struct error *err)
{
	if (is_probe && arguments_find(arguments, ALL))
		return error_set(err, EINVAL, "a probe takes a name for its event, not `--all`");
	if (is_probe)
		return options_names(arguments, "a name for the probe's event", patterns, err);
	if (!arguments_find(arguments, ALL))
		return options_names(arguments, "a pattern of events, or `--all`,", patterns, err);
	return arguments_limit(arguments, 0, err) ? -1 : schema_append_text(patterns, "*", err);
}

static int read_rules(const struct arguments *arguments, struct list *rules, struct error *err)
{
	struct event_rule rule = { .enabled = true };
	struct list patterns = { 0 };
	int result = 0;

	if (read_conditions(arguments, &rule, err) ||
	    read_patterns(arguments, event_rule_is_probe(&rule), &patterns, err))
		result = -1;
	for (size_t i = 0; !result && i < patterns.count; i++) {
		rule.pattern = patterns.items[i];
		if (event_rule_validate(&rule, err) ||
		    !schema_append(&event_rule_schema, rules, &rule, err))
			result = -1;
	}
	/* With no type, all of the kernel's events are its system calls too. */
	if (!result && rule.kind == RULE_KERNEL_TRACEPOINT && arguments_find(arguments, ALL) &&
	    !arguments_find(arguments, KIND + RULE_KERNEL_TRACEPOINT)) {
		rule.kind = RULE_SYSCALL;
		result = schema_append(&event_rule_schema, rules, &rule, err) ? 0 : -1;
	}
	schema_release(&probe_location_schema, &rule.location);
	list_release(&rule.exclusions, free);
	list_release(&patterns, free);
	return result;
}

static int enable(const char *session, enum trace_domain domain, const char *channel,
		  const struct list *rules, struct error *err)
{
	const struct event_rule *rule;
	struct list warnings = { 0 };

	if (ctl_enable_rules(session, domain, channel, rules, &warnings, err))
		return -1;
	mi_enabled_rules(rules);
	list_for_each(rule, rules)
		report_progress("Enabled %srule `%s` in %schannel `%s` of session `%s`.",
				rule->kind == RULE_SYSCALL ? "system call " : "", rule->pattern,
				domain_adjective(domain), channel ? channel : DEFAULT_CHANNEL_NAME,
				session);
	report_warnings(&warnings);
	list_release(&warnings, free);
	return STATUS_OK;
}

static int run(struct arguments *arguments, struct error *err)
{
	const char *channel = arguments_value(arguments, OPTION_CHANNEL);
	struct list rules = { 0 };
	char *session = NULL;
	int result;

	if (!read_rules(arguments, &rules, err))
		session = options_session_name(arguments, err);
	result = session ? enable(session, options_domain(arguments), channel, &rules, err) : -1;
	free(session);
	schema_release_list(&event_rule_schema, &rules);
	return result;
}

const struct command enable_event_command = {
	.name = "enable-event",
	.summary = "Choose events to record",
	.usage = "(--userspace | --kernel) [OPTIONS] (--all | PATTERN[,PATTERN]...)",
	.description =
		"Adds a rule for each pattern, or enables the same rule again. In a pattern, `*`\n"
		"stands for any text. A channel that is missing is added with the default settings.\n"
		"`sillage list` with --userspace or --kernel shows the events that there are.\n"
		"In the kernel, --all alone takes tracepoints and system calls, and a probe takes a\n"
		"name for its event in place of a pattern. In user space, the levels are\n" LEVEL_NAMES,
	.example =
		"sillage enable-event --userspace 'myapp:*' --loglevel=INFO --filter='status >= 500'",
	.options = options,
	.run = run,
};
