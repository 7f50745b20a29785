#include "cli/run/record.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/glob.h"
#include "cli/report.h"
#include "cli/run/commands.h"
#include "cli/run/preload.h"
#include "cli/run/summary.h"
#include "cli/session/options.h"
#include "cli/session/settings.h"
#include "cli/storage/limits.h"
#include "daemon/contexts.h"
#include "event/class.h"
#include "model/validate.h"
#include "output/trace_folder.h"

/* A default of 1 MiB is also the size of the largest event that needs no option. */
#define SUBBUF_SIZE (1 << 20)
/* So that `view --follow` keeps up, and little is missing if the recorder is killed. */
#define SWITCH_TIMER_US 250000
#define THREAD_EVENTS "pthread:*"

enum {
	EVENT = 'e',
	OUTPUT = 'o',
	DISCARD = OPTION_FIRST_OWN,
	CONTEXT,
	SNAPSHOT,
	PTHREAD,
};

static const struct command_option options[] = {
	{ OUTPUT, "output", "DIR", "Write the trace to DIR" },
	{ EVENT, "event", "PATTERN", "Record only events that match PATTERN; repeatable" },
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

static int add_rules(struct channel *channel, const char *text, struct error *err)
{
	struct list patterns = { 0 };
	int result = names_split(text, &patterns, err);

	for (size_t i = 0; !result && i < patterns.count; i++) {
		const struct event_rule rule = { .pattern = patterns.items[i], .enabled = true };

		if (!schema_append(&event_rule_schema, &channel->rules, &rule, err))
			result = -1;
	}
	list_release(&patterns, free);
	return result;
}

/* Patterns must not leave out what other options are there for. */
static int complete_rules(const struct arguments *arguments, struct channel *channel,
			  struct error *err)
{
	bool has_addresses = arguments_find(arguments, PTHREAD), lacks_threads = has_addresses;
	const struct channel_context *context;
	const struct event_rule *rule;

	if (!channel->rules.count)
		return add_rules(channel, "*", err);
	list_for_each(rule, &channel->rules)
		lacks_threads &= !glob_match(THREAD_EVENTS, rule->pattern);
	list_for_each(context, &channel->contexts)
		has_addresses |= !strcmp(context->name, "ip");
	if (lacks_threads && add_rules(channel, THREAD_EVENTS, err))
		return -1;
	return has_addresses ? add_rules(channel, CLASS_DUMP_PREFIX "*," CLASS_LIB_PREFIX "*", err)
			     : 0;
}

static int add_channel(const struct arguments *arguments, struct session *session,
		       struct error *err)
{
	struct channel *channel = channel_create(DEFAULT_CHANNEL_NAME);

	if (!channel || list_append(&session->channels, channel, err)) {
		channel_free(channel);
		return error_no_memory(err);
	}
	channel->subbuf_size = SUBBUF_SIZE;
	channel->is_on_demand = true; /* so that the command starts at once */
	channel->switch_timer_us = SWITCH_TIMER_US;
	channel->blocking_timeout_us = arguments_find(arguments, DISCARD) ? 0 : BLOCK_FOREVER;
	if (settings_add_contexts(&channel->contexts, "vpid,vtid", NULL, err))
		return -1;
	arguments_for_each(option, arguments)
		if ((option->id == EVENT && add_rules(channel, option->value, err)) ||
		    (option->id == CONTEXT &&
		     settings_add_contexts(&channel->contexts, option->value, NULL, err)))
			return -1;
	if (contexts_check_machine(&channel->contexts, err))
		return -1;
	if (complete_rules(arguments, channel, err))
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
	char *path = settings_default_output(session->name, stamp, err), *slash;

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

static int configure(const struct arguments *arguments, struct recorder *recorder,
		     struct error *err)
{
	struct session *session = recorder->session;
	const char *output = arguments_value(arguments, OUTPUT);

	if (!session)
		return error_no_memory(err);
	if (!arguments->operand_count)
		return error_set(err, EINVAL, "the command to record is missing");
	session->owner = geteuid();
	session->created = time(NULL);
	if (settings_read_trace(arguments, session, err) || add_channel(arguments, session, err) ||
	    read_mode(arguments, recorder, err) || session_validate(session, err))
		return -1;
	recorder->probes_threads = arguments_find(arguments, PTHREAD);
	if (recorder->probes_threads && preload_thread_probes(arguments->operands[0], err))
		return -1;
	return output ? use_output(session, output, err)
		      : settings_try_stamps(claim_output, session, err);
}

/* Returns the exit status, unless the command's death by a signal ends us too. */
static int conclude(const struct recorder *recorder, const char *program)
{
	int status;

	summary_print(recorder, program);
	status = child_pass_on_end(&recorder->child);
	return !status && recorder->session->output_error ? STATUS_ERROR : status;
}

static int run(struct arguments *arguments, struct error *err)
{
	struct recorder recorder = { session_create(name_for(arguments->operands[0])) };
	int status = configure(arguments, &recorder, err);

	if (!status) {
		status = recorder_run(&recorder, arguments->operands,
				      !arguments_find(arguments, DISCARD), err);
		/* This removes only a folder that nothing was written to. */
		if (!arguments_find(arguments, OUTPUT))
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
