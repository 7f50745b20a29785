#include <stdlib.h>

#include "cli/mi/reports.h"
#include "cli/report.h"
#include "cli/session/commands.h"
#include "cli/session/options.h"
#include "ctl/client.h"

enum {
	ALL_EVENTS = 'a',
	TRACEPOINT = OPTION_FIRST_OWN,
	ANY_TYPE,
	REFUSED,
};

static const struct command_option options[] = {
	DOMAIN_OPTIONS,
	{ OPTION_CHANNEL, "channel", "CHANNEL", "Act on CHANNEL, not on " DEFAULT_CHANNEL_NAME },
	{ ALL_EVENTS, "all-events", NULL, "Disable every rule of the channel" },
	{ TRACEPOINT, "tracepoint", NULL, "Look among the rules for tracepoints (all are)" },
	{ ANY_TYPE, "all", NULL, "Look among the rules of every type (default)" },
	AGENT_OPTIONS,
	{ REFUSED, "function" },
	{ REFUSED, "probe" },
	{ REFUSED, "syscall" },
	{ 0 },
};

static int read_patterns(const struct arguments *arguments, struct list *patterns,
			 struct error *err)
{
	if (arguments_find(arguments, ALL_EVENTS))
		return arguments_limit(arguments, 0, err);
	return options_names(arguments, "the pattern of a rule, or `--all-events`,", patterns, err);
}

static int disable(const char *session, const char *channel, const struct list *patterns,
		   struct error *err)
{
	const char *shown = channel ? channel : DEFAULT_CHANNEL_NAME, *pattern;

	if (ctl_disable_rules(session, DOMAIN_USER, channel, patterns, 0, err))
		return -1;
	mi_disabled_rules(shown, patterns);
	if (!patterns->count)
		report_progress("Disabled every rule in channel `%s` of session `%s`.", shown,
				session);
	list_for_each(pattern, patterns)
		report_progress("Disabled rule `%s` in channel `%s` of session `%s`.", pattern,
				shown, session);
	return STATUS_OK;
}

static int run(struct arguments *arguments, struct error *err)
{
	const char *channel = arguments_value(arguments, OPTION_CHANNEL);
	struct list patterns = { 0 };
	char *session = NULL;
	int result;

	if (!read_patterns(arguments, &patterns, err))
		session = options_session_name(arguments, err);
	result = session ? disable(session, channel, &patterns, err) : -1;
	free(session);
	list_release(&patterns, free);
	return result;
}

const struct command disable_event_command = {
	.name = "disable-event",
	.summary = "Disable rules that choose events",
	.usage = "--userspace [OPTIONS] (--all-events | PATTERN[,PATTERN]...)",
	.description =
		"Disables the rules that have exactly these patterns, whatever their log levels and\n"
		"exclusions. An event is still recorded if another rule takes it.",
	.example = "sillage disable-event --userspace 'myapp:*'",
	.options = options,
	.run = run,
};
