#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "cli/mi/reports.h"
#include "cli/report.h"
#include "cli/session/current.h"
#include "cli/session/options.h"
#include "cli/storage/commands.h"
#include "ctl/client.h"
#include "ctl/storage.h"

enum {
	MAX_SIZE = 'm',
	NAME = 'n',
	LIST_COMMANDS = OPTION_FIRST_OWN,
};

static const struct command_option options[] = {
	SESSION_OPTION,
	{ NAME, "name", "NAME", "Start the name of each snapshot's folder with NAME" },
	{ MAX_SIZE, "max-size", "SIZE", "Keep only the newest events that fit in SIZE" },
	{ LIST_COMMANDS, "list-commands", NULL, "List the actions, for shell completion" },
	RELAY_OPTIONS,
	{ 0 },
};

/* What an action works with. */
struct order {
	char *session;
	const char *operand; /* or NULL */
	struct snapshot_output output;
};

static void print_snapshot(const char *session, const struct snapshot *snapshot)
{
	report_progress("Recorded a snapshot of session `%s`: %s event%s, %s, in %s", session,
			format_count(snapshot->events).text, plural(snapshot->events),
			format_size(snapshot->size).text, snapshot->path);
	if (snapshot->lost)
		report_warning("the snapshot lacks %s event%s, too large for a sub-buffer or fired "
			       "when a discarding channel was full",
			       format_count(snapshot->lost).text, plural(snapshot->lost));
}

static int record(struct order *order, struct error *err)
{
	struct snapshot snapshot;

	if (ctl_record_snapshot(order->session, &order->output, &snapshot, err))
		return -1;
	mi_snapshot(NULL, &(struct snapshot_output){ .path = order->output.path }, false);
	print_snapshot(order->session, &snapshot);
	schema_release(&snapshot_schema, &snapshot);
	return 0;
}

static void print_outputs(const struct session *session)
{
	const struct snapshot_output *output;

	list_for_each(output, &session->snapshot_outputs) {
		char limit[64] = "";

		if (output->max_size)
			snprintf(limit, sizeof(limit), " (max size: %" PRIu64 " bytes)",
				 output->max_size);
		report_progress("    [%u] %s: %s%s", output->id, output->name, output->path, limit);
	}
	if (!session->snapshot_outputs.count)
		report_progress("    None");
}

static int add_output(struct order *order, struct error *err)
{
	struct session *session;

	if (!order->output.path)
		return error_set(err, EINVAL, "the folder of the output is missing");
	session = ctl_add_snapshot_output(order->session, &order->output, err);
	if (!session)
		return -1;
	mi_snapshot(session->name, session->snapshot_outputs.items[0], true);
	report_progress("Added a snapshot output to session `%s`.", session->name);
	print_outputs(session);
	session_free(session);
	return 0;
}

static int list_output(struct order *order, struct error *err)
{
	struct session *session = ctl_get_session(order->session, err);
	int result = session ? session_require_snapshot_mode(session, err) : -1;

	if (!result) {
		mi_snapshot_outputs(session);
		report_progress("Snapshot output list for session %s", session->name);
		print_outputs(session);
	}
	session_free(session);
	return result;
}

static int del_output(struct order *order, struct error *err)
{
	struct snapshot_output output = { 0 };
	uint64_t id;

	if (!order->operand)
		return error_set(err, EINVAL, "the id or the name of the output is missing");
	if (parse_count(order->operand, &id, err) || id > UINT32_MAX)
		output.name = (char *)order->operand;
	else
		output.id = (uint32_t)id;
	if (ctl_remove_snapshot_output(order->session, &output, err))
		return -1;
	mi_snapshot(order->session, &output, false);
	report_progress("Removed snapshot output %s from session `%s`.", order->operand,
			order->session);
	return 0;
}

static const struct snapshot_action {
	const char *name;
	int (*run)(struct order *order, struct error *err);
	size_t operand_count;
	bool describes_output;
} actions[] = {
	{ "record", record, 1, true },
	{ "add-output", add_output, 1, true },
	{ "list-output", list_output, 0, false },
	{ "del-output", del_output, 1, false },
};

static int read_output(const struct arguments *arguments, const struct snapshot_action *action,
		       struct snapshot_output *output, struct error *err)
{
	arguments_for_each(option, arguments) {
		if (option->id != OPTION_SESSION && !action->describes_output)
			return error_set(err, EINVAL, "`--%s` does not go with `%s`", option->name,
					 action->name);
		if (option->id == NAME)
			output->name = (char *)option->value;
		if (option->id == MAX_SIZE && parse_size(option->value, &output->max_size, err))
			return error_prefix(err, "wrong value for `--%s`", option->name);
	}
	return 0;
}

static int run_action(const struct arguments *arguments, const struct snapshot_action *action,
		      struct error *err)
{
	struct order order = { .operand = arguments->operands[1] };
	int result;

	if (arguments_limit(arguments, 1 + action->operand_count, err) ||
	    read_output(arguments, action, &order.output, err) ||
	    (action->describes_output &&
	     options_output(arguments, order.operand, &order.output.path, err)))
		return -1;
	mi_snapshot_action(action->name);
	order.session = session_name_or_current(arguments_value(arguments, OPTION_SESSION), err);
	result = order.session ? action->run(&order, err) : -1;
	free(order.session);
	free(order.output.path);
	return result;
}

static int run(struct arguments *arguments, struct error *err)
{
	const bool lists = arguments_find(arguments, LIST_COMMANDS);

	for (size_t i = 0; i < ARRAY_SIZE(actions); i++) {
		if (lists)
			puts(actions[i].name);
		else if (arguments->operand_count &&
			 !strcmp(actions[i].name, arguments->operands[0]))
			return run_action(arguments, &actions[i], err);
	}
	if (lists)
		return STATUS_OK;
	error_format(err, EINVAL,
		     "say what to do: `record`, `add-output`, `list-output` or `del-output`");
	return report_failure(err, STATUS_UNKNOWN_COMMAND);
}

const struct command snapshot_command = {
	.name = "snapshot",
	.summary = "Write out the buffers of a session in snapshot mode",
	.usage = "[OPTIONS] (record [DIR] | add-output DIR | list-output | del-output ID)",
	.description =
		"`record` writes what the buffers hold to a new folder, NAME-DATE-NUMBER, in DIR or\n"
		"else in the session's snapshot output. The buffers keep it, and the session need\n"
		"not be stopped. The other actions set, show and remove that output, of which a\n"
		"session has at most one. DIR may be a `file://` URL, or a relay's `net://` URL.",
	.example = "sillage snapshot record --name=timeout --max-size=10M",
	.options = options,
	.run = run,
};
