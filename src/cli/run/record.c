#include "cli/run/record.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/report.h"
#include "cli/run/commands.h"
#include "cli/run/count.h"
#include "cli/run/preload.h"
#include "cli/run/rules.h"
#include "cli/run/summary.h"
#include "cli/session/options.h"
#include "cli/session/settings.h"
#include "cli/storage/limits.h"
#include "ctl/creation.h"
#include "daemon/contexts.h"
#include "model/validate.h"
#include "output/trace_folder.h"

/* A default of 1 MiB is also the size of the largest event that needs no option. */
#define SUBBUF_SIZE (1 << 20)
/* So that `view --follow` keeps up, and little is missing if the recorder is killed. */
#define SWITCH_TIMER_US 250000

enum {
	EVENT = 'e',
	FILTER = 'f',
	OUTPUT = 'o',
	DISCARD = OPTION_FIRST_OWN,
	CONTEXT,
	SNAPSHOT,
	PTHREAD,
	COUNT,
};

static const struct command_option options[] = {
	{ OUTPUT, "output", "DIR", "Write the trace to DIR" },
	{ EVENT, "event", "PATTERN", "Record only events that match PATTERN; repeatable" },
	{ FILTER, "filter", "EXPRESSION", "Record only events for which EXPRESSION is true" },
	{ COUNT, "count", NULL, "Print how often each event fired, and record nothing" },
	{ CONTEXT, "context", "TYPE", "Also record a type of `add-context`; repeatable" },
	{ PTHREAD, "pthread", NULL, "Also record threads and locks, in any program" },
	{ DISCARD, "discard", NULL, "When buffers are full, drop events and count them" },
	{ SNAPSHOT, "snapshot", NULL,
	  "Keep the newest events in memory, and write them at the end" },
	DISK_SIZE_OPTION,
	BUFFER_SIZE_OPTIONS("1M"),
	TRACE_OPTIONS,
	{ 0 },
};

static int read_rules(const struct arguments *arguments, struct list *rules, struct error *err)
{
	const struct given_option *last = arguments_find(arguments, FILTER);
	const char *filter = last ? last->value : NULL;

	arguments_for_each(option, arguments) {
		if (option->id == FILTER && option != last)
			return error_set(err, EINVAL,
					 "`--filter` is given twice\nJoin them with `&&` or `||`.");
		if (option->id == EVENT && rules_add(rules, option->value, filter, err))
			return -1;
	}
	return rules_complete(rules, filter, arguments_find(arguments, PTHREAD), err);
}

static struct channel *new_channel(struct session *session, const char *name, struct error *err)
{
	struct channel *channel = channel_create(name);

	if (!channel || list_append(&session->channels, channel, err)) {
		channel_free(channel);
		(void)error_no_memory(err);
		return NULL;
	}
	channel->is_on_demand = true; /* so that the command starts at once */
	return settings_add_contexts(DOMAIN_USER, &channel->contexts, "vpid,vtid", NULL, err)
		       ? NULL
		       : channel;
}

static int add_channel(const struct arguments *arguments, struct session *session,
		       struct error *err)
{
	struct channel *channel = new_channel(session, DEFAULT_CHANNEL_NAME, err);

	if (!channel)
		return -1;
	channel->subbuf_size = SUBBUF_SIZE;
	channel->switch_timer_us = SWITCH_TIMER_US;
	channel->blocking_timeout_us = arguments_find(arguments, DISCARD) ? 0 : BLOCK_FOREVER;
	arguments_for_each(option, arguments)
		if (option->id == CONTEXT && settings_add_contexts(DOMAIN_USER, &channel->contexts,
								   option->value, NULL, err))
			return -1;
	if (contexts_check(DOMAIN_USER, &channel->contexts, err) ||
	    read_rules(arguments, &channel->rules, err))
		return -1;
	return settings_read_buffer_size(arguments, channel, err)
		       ? -1
		       : limits_read(arguments, channel, err);
}

static int read_mode(const struct arguments *arguments, struct recorder *recorder,
		     struct error *err)
{
	struct channel *channel = recorder->session->channels.items[0];

	if (!arguments_find(arguments, SNAPSHOT))
		return 0;
	if (arguments_exclude(arguments, SNAPSHOT, DISCARD, err) ||
	    disk_limits_validate(&channel->limits, channel->subbuf_size, err))
		return -1;
	recorder->session->is_snapshot = true;
	recorder->snapshot_size = channel->limits.disk_size;
	channel->loss_mode = LOSS_OVERWRITE;
	channel->blocking_timeout_us = 0;
	channel->switch_timer_us = channel->limits.disk_size = 0;
	return 0;
}

static bool has_addresses(const struct arguments *arguments, const struct channel *channel)
{
	const struct channel_context *context;

	list_for_each(context, &channel->contexts)
		if (!strcmp(context->name, "ip"))
			return true;
	return arguments_find(arguments, PTHREAD);
}

/*
 * The events that explain addresses must not be left out by patterns and filters, nor overwritten
 * by the others. A snapshot with a limit drops the oldest events whatever their channel.
 */
static int keep_objects(const struct arguments *arguments, struct recorder *recorder,
			struct error *err)
{
	struct channel *channel = recorder->session->channels.items[0], *objects;

	if (!has_addresses(arguments, channel))
		return 0;
	if (!recorder->session->is_snapshot || recorder->snapshot_size)
		return arguments_find(arguments, EVENT) || arguments_find(arguments, FILTER)
			       ? rules_add_objects(&channel->rules, err)
			       : 0;
	objects = new_channel(recorder->session, "objects", err);
	/* Babeltrace heeds a dump only in a stream that has addresses. */
	if (!objects || settings_add_contexts(DOMAIN_USER, &objects->contexts, "ip", NULL, err) ||
	    rules_exclude_objects(&channel->rules, err))
		return -1;
	objects->loss_mode = LOSS_OVERWRITE;
	return rules_add_objects(&objects->rules, err);
}

static int use_output(struct session *session, const char *path, struct error *err)
{
	char *users;
	bool is_taken;

	session->output_path = path_resolve(path, err);
	if (!session->output_path)
		return -1;
	users = text_format("%s/" TRACE_DOMAIN, session->output_path);
	is_taken = users && !access(users, F_OK);
	free(users);
	if (is_taken)
		return error_set(
			err, EEXIST,
			"%s already holds a trace\nChoose another folder, or remove that one.",
			session->output_path);
	return 0;
}

/* Creating the folder settles which of two recorders gets it. */
static int claim_output(const char *stamp, void *context, struct error *err)
{
	struct session *session = context;
	char *path = creation_default_output(session->name, stamp, err), *slash;

	free(session->output_path);
	session->output_path = path;
	if (!path)
		return -1;
	slash = strrchr(path, '/');
	*slash = '\0';
	if (folder_create(path, TRACE_FOLDER_MODE, err))
		return -1;
	*slash = '/';
	if (!mkdir(path, TRACE_FOLDER_MODE))
		return 0;
	if (errno == EEXIST)
		return error_set(err, EAGAIN, "%s exists already", path);
	return error_errno(err, "cannot create the folder %s", path);
}

/* A session is named after its command, if that makes a name. */
static const char *name_for(const char *program)
{
	struct error ignored;

	return program && !session_name_validate(basename(program), &ignored) ? basename(program)
									      : "record";
}

static int configure_counting(const struct arguments *arguments, struct recorder *recorder,
			      struct error *err)
{
	struct list rules = { 0 };
	int result;

	arguments_for_each(option, arguments)
		if (option->id != COUNT && option->id != EVENT && option->id != FILTER &&
		    option->id != PTHREAD)
			return arguments_exclude(arguments, COUNT, option->id, err);
	result = read_rules(arguments, &rules, err) ? -1 : count_configure(recorder, &rules, err);
	schema_release_list(&event_rule_schema, &rules);
	return result;
}

static int configure_recording(const struct arguments *arguments, struct recorder *recorder,
			       struct error *err)
{
	if (settings_read_trace(arguments, recorder->session, err) ||
	    add_channel(arguments, recorder->session, err) || read_mode(arguments, recorder, err))
		return -1;
	return keep_objects(arguments, recorder, err);
}

static int configure(const struct arguments *arguments, struct recorder *recorder,
		     struct error *err)
{
	struct session *session = recorder->session;
	const char *output = arguments_value(arguments, OUTPUT);
	bool counts = arguments_find(arguments, COUNT);

	if (!session)
		return error_no_memory(err);
	if (!arguments->operand_count)
		return error_set(err, EINVAL, "the command to record is missing");
	session->owner = geteuid();
	session->created = time(NULL);
	if ((counts ? configure_counting : configure_recording)(arguments, recorder, err) ||
	    session_validate(session, err))
		return -1;
	recorder->probes_threads = arguments_find(arguments, PTHREAD);
	if (recorder->probes_threads && preload_thread_probes(arguments->operands[0], err))
		return -1;
	if (counts)
		return 0;
	return output ? use_output(session, output, err)
		      : creation_try_stamps(claim_output, session, err);
}

/* Returns the exit status, unless the command's death by a signal ends us too. */
static int conclude(struct recorder *recorder, const char *program)
{
	struct error err;
	bool has_failed = recorder->triggers.count && count_print(recorder, &err);
	int status;

	if (has_failed)
		report_error(&err);
	else
		summary_print(recorder, program);
	status = child_pass_on_end(&recorder->child);
	return !status && (has_failed || recorder->session->output_error) ? STATUS_ERROR : status;
}

static int run(struct arguments *arguments, struct error *err)
{
	struct recorder recorder = { session_create(name_for(arguments->operands[0])) };
	int status = configure(arguments, &recorder, err);

	if (!status) {
		status = recorder_run(&recorder, arguments->operands,
				      !arguments_find(arguments, DISCARD), err);
		/* This removes only a folder that nothing was written to. */
		if (!arguments_find(arguments, OUTPUT) && recorder.session->output_path)
			rmdir(recorder.session->output_path);
	}
	if (!status) {
		status = conclude(&recorder, arguments->operands[0]);
	} else if (recorder.child.wait_status) {
		report_error(err);
		status = child_pass_on_end(&recorder.child);
	}
	recorder_release(&recorder);
	return status;
}

int record_threads(struct recorder *recorder, char **command, const char *folder, struct error *err)
{
	struct given_option given[] = { { PTHREAD },
					{ EVENT, .value = THREAD_EVENTS },
					{ OUTPUT, .value = folder } };
	const struct channel *channel;
	struct event_rule *rule;

	recorder->session = session_create(name_for(command[0]));
	if (configure(&(struct arguments){ given, ARRAY_SIZE(given), command, 1 }, recorder, err))
		return -1;
	/* It is a third of the events, and tells the report nothing. */
	channel = recorder->session->channels.items[0];
	rule = channel->rules.items[0];
	if (names_split("pthread:mutex_entry", &rule->exclusions, err) ||
	    recorder_run(recorder, command, true, err))
		return -1;
	summary_warn(recorder, command[0]);
	return 0;
}

const struct command record_command = {
	.name = "record",
	.summary = "Run a command and record its tracepoints",
	.usage = "[OPTIONS] [--] COMMAND [ARGUMENT...]",
	.description =
		"Runs COMMAND and records the events of it and its children, each with its process\n"
		"and thread id. It needs no daemon. Nothing is lost: a thread that outruns the disk\n"
		"waits, unless --discard is given. Output, signals and exit status pass through.\n"
		"By default the trace goes to lttng-traces/COMMAND-DATE in $SILLAGE_HOME, or else\n"
		"in $HOME.",
	.example = "sillage record -o trace -e 'shop:*' -- ./shop --port=8080",
	.options = options,
	.runs_program = true,
	.run = run,
};
