#include "cli/run/sources.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "cli/run/files.h"
#include "cli/run/options.h"
#include "cli/run/rules.h"
#include "kernel/catalog.h"

static const struct source {
	int option;
	enum kernel_source needs;
	const char *prefix, *form; /* of a location */
} sources[] = {
	{ RECORD_SYSCALL, KERNEL_SOURCE_SYSCALLS },
	{ RECORD_KERNEL, KERNEL_SOURCE_TRACEPOINTS },
	{ RECORD_USDT, KERNEL_SOURCE_USER_PROBES, "sdt:", "BINARY:PROVIDER:NAME" },
	{ RECORD_FUNCTION, KERNEL_SOURCE_USER_PROBES, "", "BINARY:SYMBOL" },
};

static int check(const struct given_option *option, enum kernel_source source, struct error *err)
{
	return kernel_check(source, err) ? error_prefix(err, "cannot use `--%s`", option->name) : 0;
}

int sources_read_process(const struct arguments *arguments, struct recorder *recorder,
			 struct error *err)
{
	const struct given_option *last = arguments_find(arguments, RECORD_PID);
	uint64_t pid;

	if (!last)
		return arguments->operand_count
			       ? 0
			       : error_set(err, EINVAL, "the command to record is missing");
	if (arguments->operand_count)
		return error_set(err, EINVAL, "give a command or `--pid`, not both");
	arguments_for_each(option, arguments)
		if (option->id == RECORD_PID && option != last)
			return error_set(err, EINVAL, "`--pid` is given twice");
	if (option_number(last, 1, &pid, err) || check(last, KERNEL_SOURCE_SYSCALLS, err))
		return -1;
	return process_open(&recorder->process, pid, err);
}

static int add_probe(const struct source *source, const struct given_option *option, pid_t pid,
		     struct event_rule rule, struct list *rules, struct error *err)
{
	struct probe_location *location = &rule.location;
	char *text = text_format("%s%s", source->prefix, option->value), *given;
	int result = -1;

	if (!text)
		return error_no_memory(err);
	if (probe_location_parse_user(text, location, err) ||
	    !location->provider != (source->option == RECORD_FUNCTION)) {
		error_format(err, EINVAL, "`--%s` takes %s, not `%.255s`", option->name,
			     source->form, option->value);
	} else {
		given = location->binary;
		location->binary = files_find_binary(given, pid, err);
		free(given);
		rule.pattern = location->provider
				       ? text_format("%s:%s", location->provider, location->symbol)
				       : strdup(location->symbol);
		if (location->binary)
			result = rule.pattern ? rules_append(rules, &rule, err)
					      : error_no_memory(err);
	}
	schema_release(&probe_location_schema, location);
	free(rule.pattern);
	free(text);
	return result;
}

/* A count of calls takes their entries alone. */
static struct event_rule rule_for(int option, bool counts, const char *filter)
{
	struct event_rule rule = { .filter = (char *)filter, .kind = RULE_KERNEL_TRACEPOINT };

	if (option == RECORD_SYSCALL) {
		rule.kind = RULE_SYSCALL;
		rule.side = counts ? SYSCALL_ENTRY : SYSCALL_ENTRY_AND_EXIT;
	} else if (option != RECORD_KERNEL) {
		rule.kind = option == RECORD_USDT || counts ? RULE_USER_PROBE : RULE_USER_FUNCTION;
	}
	return rule;
}

/* A process that is already running has not been told of the recorder. */
static int add_threads(const struct arguments *arguments, struct recorder *recorder,
		       const char *filter, struct list *rules, struct error *err)
{
	const struct event_rule model = rule_for(RECORD_KERNEL, false, filter);
	const struct given_option *threads = arguments_find(arguments, RECORD_PTHREAD);
	const size_t first = rules->count;

	arguments_for_each(option, arguments)
		if (option->id == RECORD_EVENT && rules_add(rules, option->value, &model, err))
			return -1;
	for (size_t i = first; i < rules->count; i++)
		if (!threads || !rule_is_for_threads(rules->items[i]))
			return error_set(
				err, EINVAL,
				"with `--pid`, `--event` only chooses among the events of `--pthread`\n"
				"A session records the tracepoints of a running program: see `sillage create`.");
	if (!threads)
		return 0;
	if (check(threads, KERNEL_SOURCE_USER_PROBES, err) ||
	    !(recorder->threads = kernel_threads_create(recorder->process.pid, err)))
		return -1;
	return rules->count > first ? 0 : rules_add(rules, THREAD_EVENTS, &model, err);
}

int sources_read_rules(const struct arguments *arguments, struct recorder *recorder,
		       const char *filter, struct list *rules, struct error *err)
{
	const bool counts = arguments_find(arguments, RECORD_COUNT);
	const pid_t pid = recorder->process.pid;

	if (pid && add_threads(arguments, recorder, filter, rules, err))
		return -1;
	for (const struct source *source = sources; source < sources + ARRAY_SIZE(sources);
	     source++) {
		const struct given_option *any = arguments_find(arguments, source->option);
		const struct event_rule model = rule_for(source->option, counts, filter);

		if (any && check(any, source->needs, err))
			return -1;
		arguments_for_each(option, arguments)
			if (option->id == source->option &&
			    (source->form ? add_probe(source, option, pid, model, rules, err)
					  : rules_add(rules, option->value, &model, err)))
				return -1;
	}
	if (pid && !rules->count)
		return error_set(
			err, EINVAL,
			"nothing is asked of process %d\n"
			"Add `--syscall`, `--kernel`, `--usdt`, `--function` or `--pthread`.",
			pid);
	recorder->uses_kernel = rules->count;
	recorder->probes_files = recorder->threads || arguments_find(arguments, RECORD_USDT) ||
				 arguments_find(arguments, RECORD_FUNCTION);
	return 0;
}
