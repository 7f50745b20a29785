#include "cli/run/record.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/report.h"
#include "cli/run/channels.h"
#include "cli/run/commands.h"
#include "cli/run/count.h"
#include "cli/run/options.h"
#include "cli/run/preload.h"
#include "cli/run/rules.h"
#include "cli/run/sources.h"
#include "cli/run/summary.h"
#include "cli/session/settings.h"
#include "cli/storage/limits.h"
#include "ctl/creation.h"
#include "model/validate.h"
#include "output/trace_folder.h"

static const struct command_option options[] = {
	{ RECORD_OUTPUT, "output", "DIR", "Write the trace to DIR" },
	{ RECORD_PID, "pid", "PID", "Attach to a running process, until it ends or Ctrl-C" },
	{ RECORD_EVENT, "event", "PATTERN", "Record only tracepoints that match; repeatable" },
	{ RECORD_SYSCALL, "syscall", "PATTERN", "Also record system calls; repeatable" },
	{ RECORD_KERNEL, "kernel", "PATTERN", "Also record kernel tracepoints; repeatable" },
	{ RECORD_USDT, "usdt", "BINARY:PROVIDER:NAME", "Also record a USDT note; repeatable" },
	{ RECORD_FUNCTION, "function", "BINARY:SYMBOL",
	  "Also record a function's calls; repeatable" },
	{ RECORD_PTHREAD, "pthread", NULL, "Also record threads and locks, in any program" },
	{ RECORD_FILTER, "filter", "EXPRESSION",
	  "Record only events for which EXPRESSION is true" },
	{ RECORD_COUNT, "count", NULL, "Print how often each event fired, and record nothing" },
	{ RECORD_CONTEXT, "context", "TYPE", "Also record a type of `add-context`; repeatable" },
	{ RECORD_DISCARD, "discard", NULL, "When buffers are full, drop events and count them" },
	{ RECORD_SNAPSHOT, "snapshot", NULL,
	  "Keep the newest events in memory, and write them at the end" },
	DISK_SIZE_OPTION,
	BUFFER_SIZE_OPTIONS("1M"),
	TRACE_OPTIONS,
	{ 0 },
};

/* Into a list for each domain. */
static int read_rules(const struct arguments *arguments, struct recorder *recorder,
		      struct list rules[2], struct error *err)
{
	const struct given_option *last = arguments_find(arguments, RECORD_FILTER);
	const struct event_rule model = { .filter = last ? (char *)last->value : NULL };

	arguments_for_each(option, arguments)
		if (option->id == RECORD_FILTER && option != last)
			return error_set(err, EINVAL,
					 "`--filter` is given twice\nJoin them with `&&` or `||`.");
	if (sources_read_rules(arguments, recorder, model.filter, &rules[DOMAIN_KERNEL], err))
		return -1;
	if (recorder->process.pid)
		return 0;
	arguments_for_each(option, arguments)
		if (option->id == RECORD_EVENT &&
		    rules_add(&rules[DOMAIN_USER], option->value, &model, err))
			return -1;
	return rules_complete(&rules[DOMAIN_USER], &model,
			      arguments_find(arguments, RECORD_PTHREAD), err);
}

static int use_output(struct session *session, const char *path, struct error *err)
{
	session->output_path = path_resolve(path, err);
	if (!session->output_path)
		return -1;
	if (trace_folder_is_used(session->output_path))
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
			      struct list rules[2], struct error *err)
{
	arguments_for_each(option, arguments)
		if (option->id != RECORD_EVENT && option->id != RECORD_FILTER &&
		    option->id != RECORD_PID &&
		    (option->id < RECORD_PTHREAD || option->id > RECORD_FUNCTION))
			return arguments_exclude(arguments, RECORD_COUNT, option->id, err);
	if (read_rules(arguments, recorder, rules, err) ||
	    count_configure(recorder, &rules[DOMAIN_USER], err))
		return -1;
	return count_configure(recorder, &rules[DOMAIN_KERNEL], err);
}

static int configure_recording(const struct arguments *arguments, struct recorder *recorder,
			       struct list rules[2], struct error *err)
{
	if (settings_read_trace(arguments, recorder->session, err) ||
	    read_rules(arguments, recorder, rules, err))
		return -1;
	return channels_configure(arguments, recorder, rules, err);
}

static int make_session(const struct arguments *arguments, struct recorder *recorder,
			struct error *err)
{
	const bool counts = arguments_find(arguments, RECORD_COUNT);
	struct list rules[2] = { 0 };
	int result;

	recorder->session = session_create(name_for(recorder->program));
	if (!recorder->session)
		return error_no_memory(err);
	recorder->session->owner = geteuid();
	recorder->session->created = time(NULL);
	result = (counts ? configure_counting : configure_recording)(arguments, recorder, rules,
								     err);
	for (size_t i = 0; i < ARRAY_SIZE(rules); i++)
		schema_release_list(&event_rule_schema, &rules[i]);
	return result ? -1 : session_validate(recorder->session, err);
}

static int configure(const struct arguments *arguments, struct recorder *recorder,
		     struct error *err)
{
	const char *output = arguments_value(arguments, RECORD_OUTPUT);

	if (sources_read_process(arguments, recorder, err))
		return -1;
	recorder->program = recorder->process.pid ? recorder->process.name : arguments->operands[0];
	if (make_session(arguments, recorder, err))
		return -1;
	recorder->preloads = !recorder->process.pid && arguments_find(arguments, RECORD_PTHREAD);
	if (recorder->preloads && preload_thread_probes(recorder->program, err))
		return -1;
	if (recorder->triggers.count)
		return 0;
	return output ? use_output(recorder->session, output, err)
		      : creation_try_stamps(claim_output, recorder->session, err);
}

/* Returns the exit status, unless the command's death by a signal ends us too. */
static int conclude(struct recorder *recorder)
{
	struct error err;
	bool has_failed = recorder->triggers.count && count_print(recorder, &err);
	int status;

	if (has_failed)
		report_error(&err);
	else
		summary_print(recorder);
	status = child_pass_on_end(&recorder->child);
	return !status && (has_failed || recorder->session->output_error) ? STATUS_ERROR : status;
}

static int run(struct arguments *arguments, struct error *err)
{
	struct recorder recorder = { 0 };
	int status = configure(arguments, &recorder, err);

	if (!status) {
		status = recorder_run(&recorder, arguments->operands,
				      !arguments_find(arguments, RECORD_DISCARD), err);
		/* This removes only a folder that nothing was written to. */
		if (!arguments_find(arguments, RECORD_OUTPUT) && recorder.session->output_path)
			rmdir(recorder.session->output_path);
	}
	if (!status) {
		status = conclude(&recorder);
	} else if (recorder.child.wait_status) {
		report_error(err);
		status = child_pass_on_end(&recorder.child);
	}
	recorder_release(&recorder);
	return status;
}

int record_threads(struct recorder *recorder, char **command, const char *pid, const char *folder,
		   struct error *err)
{
	struct given_option given[] = { { RECORD_PTHREAD, "pid" },
					{ RECORD_EVENT, .value = THREAD_EVENTS },
					{ RECORD_OUTPUT, .value = folder },
					{ RECORD_PID, "pid", pid } };
	const struct channel *channel;
	struct event_rule *rule;

	if (configure(&(struct arguments){ given, ARRAY_SIZE(given) - !pid, command, !pid },
		      recorder, err))
		return -1;
	/* It is a third of the events, and tells the report nothing. */
	channel = recorder->session->channels.items[0];
	rule = channel->rules.items[0];
	if ((!pid && names_split("pthread:mutex_entry", &rule->exclusions, err)) ||
	    recorder_run(recorder, command, true, err))
		return -1;
	summary_warn(recorder);
	return 0;
}

const struct command record_command = {
	.name = "record",
	.summary = "Record a command or a process: tracepoints, system calls, functions",
	.usage = "[OPTIONS] ([--] COMMAND [ARGUMENT...] | --pid=PID)",
	.description =
		"Runs COMMAND and records the events of it and its children, each with its process\n"
		"and thread id. It needs no daemon. No tracepoint is lost: a thread that outruns the\n"
		"disk waits, unless --discard is given. Output, signals and exit status pass through.\n"
		"--syscall, --kernel, --usdt, --function and --pid go through the kernel, which takes\n"
		"root, and counts what does not fit its buffers. By default the trace goes to\n"
		"lttng-traces/COMMAND-DATE in $SILLAGE_HOME, or else in $HOME.",
	.example = "sillage record -o trace -e 'shop:*' -- ./shop --port=8080",
	.options = options,
	.runs_program = true,
	.run = run,
};
