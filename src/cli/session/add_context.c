#include <stdio.h>
#include <stdlib.h>

#include "cli/mi/reports.h"
#include "cli/report.h"
#include "cli/session/commands.h"
#include "cli/session/options.h"
#include "cli/session/settings.h"
#include "ctl/client.h"
#include "kernel/engine.h"

enum {
	TYPE = 't',
	EVENT = 'e',
	LIST = OPTION_FIRST_OWN,
};

static const struct command_option options[] = {
	DOMAIN_OPTIONS,
	{ OPTION_CHANNEL, "channel", "CHANNEL", "Add to CHANNEL, not to every channel" },
	{ TYPE, "type", "TYPE", "Record the context TYPE; may be repeated" },
	{ EVENT, "event", "PATTERN", "Only with the events that match PATTERN" },
	{ LIST, "list", NULL, "List the types; with --kernel, the kernel's" },
	AGENT_OPTIONS,
	{ 0 },
};

static int list_kernel_types(struct list *types, struct error *err)
{
	for (size_t i = 0; i < kernel_context_count(); i++)
		if (schema_append_text(types, kernel_context_name(i), err))
			return -1;
	return 0;
}

static int list_types(enum trace_domain domain, struct error *err)
{
	struct list types = { 0 };
	int result = (domain == DOMAIN_KERNEL ? list_kernel_types
					      : channel_context_list_types)(&types, err);
	const char *type;

	list_for_each(type, &types) {
		if (mi_output)
			mi_contexts(domain, type, false);
		else
			puts(type);
	}
	list_release(&types, free);
	return result;
}

/* Each type for each pattern; with no pattern, for every event. */
static int read_contexts(const struct arguments *arguments, struct list *contexts,
			 struct error *err)
{
	struct list patterns = { 0 };
	int result = 0;

	arguments_for_each(option, arguments)
		if (!result && option->id == EVENT)
			result = names_split(option->value, &patterns, err);
	arguments_for_each(option, arguments)
		for (size_t i = 0; !result && option->id == TYPE && i < MAX(patterns.count, 1); i++)
			result = settings_add_contexts(
				options_domain(arguments), contexts, option->value,
				patterns.count ? patterns.items[i] : NULL, err);
	list_release(&patterns, free);
	return result;
}

static int add(const struct arguments *arguments, const char *session, const struct list *contexts,
	       struct error *err)
{
	const char *channel = arguments_value(arguments, OPTION_CHANNEL);
	struct list warnings = { 0 };
	enum status status;

	if (ctl_add_contexts(session, options_domain(arguments), channel, contexts, &warnings, err))
		return report_failure(err, STATUS_WARNING);
	arguments_for_each(option, arguments) {
		if (option->id == TYPE)
			mi_contexts(options_domain(arguments), option->value, true);
		if (option->id == TYPE && channel)
			report_progress("Channel `%s` records the context `%s`.", channel,
					option->value);
		else if (option->id == TYPE)
			report_progress("The %schannels of session `%s` record the context `%s`.",
					domain_adjective(options_domain(arguments)), session,
					option->value);
	}
	report_warnings(&warnings);
	status = warnings.count ? STATUS_WARNING : STATUS_OK;
	list_release(&warnings, free);
	return status;
}

static int run(struct arguments *arguments, struct error *err)
{
	struct list contexts = { 0 };
	char *session;
	int result;

	if (arguments_limit(arguments, 0, err))
		return -1;
	if (arguments_find(arguments, LIST))
		return list_types(options_domain(arguments), err);
	if (!arguments_find(arguments, TYPE))
		return error_set(
			err, EINVAL,
			"the context is missing\n"
			"Add `--type=TYPE`; `sillage add-context --list` names the types.");
	session = options_session_name(arguments, err);
	if (!session)
		return -1;
	result = read_contexts(arguments, &contexts, err) ? report_failure(err, STATUS_FATAL)
							  : add(arguments, session, &contexts, err);
	free(session);
	schema_release_list(&channel_context_schema, &contexts);
	return result;
}

const struct command add_context_command = {
	.name = "add-context",
	.summary = "Record ids, names or counters with events",
	.usage = "(--userspace | --kernel) [OPTIONS] --type=TYPE...",
	.description =
		"Adds fields about the firing thread to the records of a session that has never been\n"
		"started. With --event, only matching events carry them, in their own context.",
	.example = "sillage add-context --userspace --type=vtid --type=procname",
	.options = options,
	.run = run,
};
