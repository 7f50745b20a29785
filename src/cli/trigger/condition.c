#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/session/location.h"
#include "cli/trigger/clause.h"

#define USAGE_OPTIONS OPTION_SESSION, OPTION_CHANNEL, CLAUSE_DOMAIN, CLAUSE_SIZE, CLAUSE_RATIO

const struct clause_syntax condition_syntaxes[] = {
	[CONDITION_EVENT_RULE] = { { CLAUSE_TYPE, CLAUSE_NAME, CLAUSE_EXCLUDE, CLAUSE_LOG_LEVEL,
				     CLAUSE_FILTER, CLAUSE_CAPTURE, CLAUSE_LOCATION,
				     CLAUSE_EVENT_NAME } },
	[CONDITION_BUFFER_USAGE_HIGH] = { { USAGE_OPTIONS } },
	[CONDITION_BUFFER_USAGE_LOW] = { { USAGE_OPTIONS } },
	[CONDITION_CONSUMED_SIZE] = { { OPTION_SESSION, CLAUSE_SIZE } },
	[CONDITION_ROTATION_STARTS] = { { OPTION_SESSION } },
	[CONDITION_ROTATION_FINISHES] = { { OPTION_SESSION } },
};

/* `LEVEL`, `LEVEL..` or `..` */
static int read_level(const char *text, struct event_rule *rule, struct error *err)
{
	const char *dots = strstr(text, "..");
	const bool is_range = dots && !strcmp(dots, "..");
	char name[65];

	if (is_range && dots == text)
		return 0;
	snprintf(name, sizeof(name), "%.*s", is_range ? (int)(dots - text) : -1, text);
	rule->level_match = is_range ? LEVEL_AT_LEAST : LEVEL_EXACTLY;
	return parse_level(name, &rule->level, err);
}

static const struct rule_type {
	const char *name;
	enum rule_kind kind;
	enum syscall_side side;
} rule_types[] = {
	{ "user", RULE_USER_TRACEPOINT },
	{ "user:tracepoint", RULE_USER_TRACEPOINT },
	{ "kernel", RULE_KERNEL_TRACEPOINT },
	{ "kernel:tracepoint", RULE_KERNEL_TRACEPOINT },
	{ "kernel:syscall", RULE_SYSCALL },
	{ "kernel:syscall:entry", RULE_SYSCALL, SYSCALL_ENTRY },
	{ "kernel:syscall:exit", RULE_SYSCALL, SYSCALL_EXIT },
	{ "kernel:syscall:entry+exit", RULE_SYSCALL },
	{ "kernel:kprobe", RULE_KERNEL_PROBE },
	{ "kernel:uprobe", RULE_USER_PROBE },
};

/* LTTng lets `kernel:` be left out before `syscall` and `kprobe`. */
static bool names_type(const char *text, const struct rule_type *type)
{
	return !strcmp(text, type->name) ||
	       ((type->kind == RULE_SYSCALL || type->kind == RULE_KERNEL_PROBE) &&
		!strcmp(text, type->name + strlen("kernel:")));
}

static const struct rule_type *read_type(const struct clause *clause, struct error *err)
{
	const struct given_option *option = clause_require(clause, CLAUSE_TYPE, "--type=TYPE", err);

	if (!option || clause_refuse_agents(option, err))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(rule_types); i++)
		if (names_type(option->value, &rule_types[i]))
			return &rule_types[i];
	error_format(err, EINVAL,
		     "`--type` cannot be `%.64s`: expecting `user`, `kernel:tracepoint`, "
		     "`kernel:syscall[:entry|:exit]`, `kernel:kprobe` or `kernel:uprobe`",
		     option->value);
	return NULL;
}

/* A probe has a location and a name for its event, where other rules have a pattern. */
static const char *read_name(const struct clause *clause, bool is_probe, struct error *err)
{
	const struct arguments *arguments = &clause->arguments;
	const struct given_option *location;

	arguments_for_each(option, arguments) {
		if (is_probe ? option->id != CLAUSE_NAME
			     : option->id != CLAUSE_LOCATION && option->id != CLAUSE_EVENT_NAME)
			continue;
		error_format(err, EINVAL, "`--%s` does not go with `--type=%s`%s", option->name,
			     arguments_value(arguments, CLAUSE_TYPE),
			     is_probe ? "\nName its event with `--event-name`." : "");
		return NULL;
	}
	if (!is_probe)
		return arguments_value(arguments, CLAUSE_NAME) ?: "*";
	location = clause_require(clause, CLAUSE_LOCATION, "--location=LOCATION", err);
	return location ? arguments_value(arguments, CLAUSE_EVENT_NAME) ?: location->value : NULL;
}

static int read_event_rule(const struct clause *clause, struct condition *condition,
			   struct error *err)
{
	const struct arguments *arguments = &clause->arguments;
	const struct rule_type *type = read_type(clause, err);
	const char *name = type ? read_name(clause, type->kind >= RULE_KERNEL_PROBE, err) : NULL;
	struct event_rule *rule;

	if (!name)
		return -1;
	rule = condition->rule = event_rule_create(name);
	if (!rule)
		return error_no_memory(err);
	rule->kind = type->kind;
	rule->side = type->side;
	arguments_for_each(option, arguments)
		if ((option->id == CLAUSE_LOCATION && location_read(option->value, rule, err)) ||
		    (option->id == CLAUSE_EXCLUDE &&
		     event_rule_exclude(rule, option->value, err)) ||
		    (option->id == CLAUSE_LOG_LEVEL && read_level(option->value, rule, err)) ||
		    (option->id == CLAUSE_CAPTURE &&
		     schema_append_text(&condition->captures, option->value, err)))
			return -1;
	return clause_copy(clause, CLAUSE_FILTER, NULL, &rule->filter, err);
}

static int read_buffer_usage(const struct clause *clause, struct condition *condition,
			     struct error *err)
{
	const char *ratio = arguments_value(&clause->arguments, CLAUSE_RATIO);
	char *end;

	if (clause_copy(clause, OPTION_CHANNEL, "--channel=CHANNEL", &condition->channel, err) ||
	    clause_domain(clause, CLAUSE_DOMAIN, "--domain=user` or `--domain=kernel",
			  &condition->domain, err) ||
	    arguments_exclude(&clause->arguments, CLAUSE_RATIO, CLAUSE_SIZE, err))
		return -1;
	if (!ratio)
		return clause_require(clause, CLAUSE_SIZE,
				      "--threshold-ratio` or `--threshold-size", err)
			       ? 0
			       : -1;
	condition->has_ratio = true;
	condition->threshold_ratio = strtod(ratio, &end);
	if (end == ratio || *end)
		return error_set(
			err, EINVAL,
			"`--threshold-ratio` cannot be `%.64s`: expecting a number such as 0.75",
			ratio);
	return 0;
}

int condition_read(const struct clause *clause, struct condition *condition, struct error *err)
{
	if (condition->kind == CONDITION_EVENT_RULE)
		return read_event_rule(clause, condition, err);
	if (clause_copy(clause, OPTION_SESSION, "--session=SESSION", &condition->session, err) ||
	    clause_size(clause, CLAUSE_SIZE, &condition->threshold_bytes, err))
		return -1;
	switch (condition->kind) {
	case CONDITION_BUFFER_USAGE_HIGH:
	case CONDITION_BUFFER_USAGE_LOW:
		return read_buffer_usage(clause, condition, err);
	case CONDITION_CONSUMED_SIZE:
		return clause_require(clause, CLAUSE_SIZE, "--threshold-size=SIZE", err) ? 0 : -1;
	default:
		return 0;
	}
}
