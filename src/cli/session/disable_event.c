#include <stdlib.h>

#include "cli/mi/reports.h"
#include "cli/report.h"
#include "cli/session/commands.h"
#include "cli/session/options.h"
#include "ctl/client.h"

enum {
	ALL_EVENTS = 'a',
	ANY_TYPE = OPTION_FIRST_OWN,
	KIND, /* plus the enum rule_kind */
};

static const struct command_option options[] = {
	DOMAIN_OPTIONS,
	{ OPTION_CHANNEL, "channel", "CHANNEL", "Act on CHANNEL, not on " DEFAULT_CHANNEL_NAME },
	{ ALL_EVENTS, "all-events", NULL, "Disable every rule of the channel" },
	{ KIND + RULE_KERNEL_TRACEPOINT, "tracepoint", NULL,
	  "Look among the rules for tracepoints" },
	{ KIND + RULE_SYSCALL, "syscall", NULL, "Among those for system calls" },
	{ KIND + RULE_KERNEL_PROBE, "probe", NULL, "Among those made with --probe" },
	{ KIND + RULE_KERNEL_FUNCTION, "function", NULL, "Among those made with --function" },
	{ ANY_TYPE, "all", NULL, "Look among the rules of every type (default)" },
	AGENT_OPTIONS,
	{ 0 },
};

static int read_patterns(const struct arguments *arguments, struct list *patterns,
			 struct error *err)
{
	if (arguments_find(arguments, ALL_EVENTS))
		return arguments_limit(arguments, 0, err);
	return options_names(arguments, "the pattern of a rule, or `--all-events`,", patterns, err);
}

/* Leaves 0 for every type. */
static int read_kinds(const struct arguments *arguments, uint32_t *kinds, struct error *err)
{
	arguments_for_each(option, arguments) {
		if (option->id >= KIND && options_domain(arguments) == DOMAIN_KERNEL)
			*kinds |= RULE_KIND_BIT(option->id - KIND);
		else if (option->id > KIND + RULE_KERNEL_TRACEPOINT)
			return error_set(err, EINVAL, "`--%s` goes with `--kernel`", option->name);
	}
	if (arguments_find(arguments, ANY_TYPE))
		*kinds = 0;
	return 0;
}

static int disable(const struct arguments *arguments, const char *session,
		   const struct list *patterns, struct error *err)
{
	const char *channel = arguments_value(arguments, OPTION_CHANNEL);
	const enum trace_domain domain = options_domain(arguments);
	uint32_t kinds = 0;
	const char *shown = channel ? channel : DEFAULT_CHANNEL_NAME, *pattern;

	if (read_kinds(arguments, &kinds, err) ||
	    ctl_disable_rules(session, domain, channel, patterns, kinds, err))
		return -1;
	mi_disabled_rules(shown, patterns);
	if (!patterns->count)
		report_progress("Disabled every rule%s in %schannel `%s` of session `%s`.",
				kinds ? " of that type" : "", domain_adjective(domain), shown,
				session);
	list_for_each(pattern, patterns)
		report_progress("Disabled rule `%s` in %schannel `%s` of session `%s`.", pattern,
				domain_adjective(domain), shown, session);
	return STATUS_OK;
}

static int run(struct arguments *arguments, struct error *err)
{
	struct list patterns = { 0 };
	char *session = NULL;
	int result;

	if (!read_patterns(arguments, &patterns, err))
		session = options_session_name(arguments, err);
	result = session ? disable(arguments, session, &patterns, err) : -1;
	free(session);
	list_release(&patterns, free);
	return result;
}

const struct command disable_event_command = {
	.name = "disable-event",
	.summary = "Disable rules that choose events",
	.usage = "(--userspace | --kernel) [OPTIONS] (--all-events | PATTERN[,PATTERN]...)",
	.description =
		"Disables the rules that have exactly these patterns, whatever their log levels and\n"
		"exclusions. An event is still recorded if another rule takes it.",
	.example = "sillage disable-event --userspace 'myapp:*'",
	.options = options,
	.run = run,
};
