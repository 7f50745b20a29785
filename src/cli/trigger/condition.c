#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cli/trigger/clause.h"

#define USAGE_OPTIONS OPTION_SESSION, OPTION_CHANNEL, CLAUSE_DOMAIN, CLAUSE_SIZE, CLAUSE_RATIO

const struct clause_syntax condition_syntaxes[] = {
	[CONDITION_EVENT_RULE] = { { CLAUSE_TYPE, CLAUSE_NAME, CLAUSE_EXCLUDE, CLAUSE_LOG_LEVEL,
				     CLAUSE_FILTER, CLAUSE_CAPTURE } },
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

static int read_event_rule(const struct clause *clause, struct condition *condition,
			   struct error *err)
{
	const struct arguments *arguments = &clause->arguments;
	const char *type = arguments_value(arguments, CLAUSE_TYPE);
	const char *pattern = arguments_value(arguments, CLAUSE_NAME);
	struct event_rule *rule;

	if ((!type || strcmp(type, "user:tracepoint") != 0) &&
	    clause_require_user(clause, CLAUSE_TYPE, "--type=user", err))
		return -1;
	rule = condition->rule = event_rule_create(pattern ? pattern : "*");
	if (!rule)
		return error_no_memory(err);
	arguments_for_each(option, arguments)
		if ((option->id == CLAUSE_EXCLUDE &&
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
	    clause_require_user(clause, CLAUSE_DOMAIN, "--domain=user", err) ||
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
