#include "cli/trace/locks.h"

#include <fcntl.h>
#include <ftw.h>
#include <locale.h>
#include <stdlib.h>
#include <unistd.h>

#include "analysis/locks/report.h"
#include "base/file.h"
#include "cli/report.h"
#include "cli/run/record.h"
#include "cli/run/summary.h"
#include "cli/trace/progress.h"

#define DEFAULT_TOP 10

enum {
	OPTION_FORMAT = 'f',
	OPTION_LOCK = 'l',
	OPTION_TOP = 'n',
	OPTION_OUTPUT = 'o',
	OPTION_PID = 'p'
};

enum format {
	TEXT,
	JSON,
	FOLDED
};

static const char *const format_names[] = { "text", "json", "folded", NULL };
static int (*const writers[])(const struct lock_report *, FILE *,
			      struct error *) = { lock_report_write_text, lock_report_write_json,
						  lock_report_write_folded };

struct request {
	int format;
	const char *choice;
	uint64_t top;
};

static int read_request(const struct arguments *arguments, struct request *request,
			struct error *err)
{
	const char *top = arguments_value(arguments, OPTION_TOP);

	request->format = arguments_choose(arguments, OPTION_FORMAT, format_names, err);
	request->choice = arguments_value(arguments, OPTION_LOCK);
	request->top = request->format == TEXT ? DEFAULT_TOP : UINT64_MAX;
	if (request->format < 0)
		return -1;
	return top && parse_count(top, &request->top, err) ? error_prefix(err, "`--top`") : 0;
}

static int fill_ledger(struct input *input, struct ledger *ledger, struct progress *progress,
		       struct error *err)
{
	int64_t lost_until = INT64_MIN;
	const struct ctf_event *event;
	int result;

	if (input_read_symbols(input, err))
		return -1;
	ledger->symbols = input->symbols;
	while ((result = input_next(input, &event, err)) > 0) {
		if (unlikely(input->lost_until != lost_until))
			ledger_note_loss(ledger, lost_until = input->lost_until);
		if (ledger_take(ledger, event, err))
			return -1;
		progress_advance(progress, 1);
	}
	if (input->lost_until != lost_until)
		ledger_note_loss(ledger, input->lost_until);
	return result;
}

static int write_report(const struct input *input, struct ledger *ledger,
			const struct request *request, struct error *err)
{
	struct lock_report report = { ledger, input->lost_events + input->lost_earlier,
				      input->lost_packets, request->choice, request->top };
	int result = lock_report_make(&report, err);

	if (!result && ledger->events && symbols_are_empty(input->symbols))
		report_warning(
			"the trace has no state dump, so addresses have no names\n"
			"Enable `lttng_ust_statedump:*` and `lttng_ust_lib:*`, in a channel that is not overwritten.");
	if (!result && request->format != TEXT && (report.lost_events || report.lost_packets))
		report_warning("the tracer lost events: counts are too low, and nothing is paired "
			       "across a loss");
	if (!result)
		result = writers[request->format](&report, stdout, err);
	if (!result && (fflush(stdout) || ferror(stdout)) && errno != EPIPE)
		result = error_errno(err, "cannot write standard output");
	/* Whoever reads the output may have seen enough. */
	clearerr(stdout);
	lock_report_release(&report);
	return result;
}

/* Without them, a report shows no contention, or waits and holds that never end. */
static int warn_of_missing_probes(const struct input *input, struct error *err)
{
	struct buffer names = { 0 };
	int result;

	lock_probes_append_missing(ctf_reader_classes(input->reader), &names);
	result = buffer_check(&names, err);
	if (!result && names.size)
		report_warning(
			"the trace was recorded without %s, so the report may be wrong\n"
			"Record all of `pthread:*`. A filter leaves out the events that lack its fields.",
			names.data);
	buffer_release(&names);
	return result;
}

static int report_on_trace(const struct arguments *arguments, const struct request *request,
			   struct error *err)
{
	struct input input = { .quiet_losses = true, .wants = ledger_wants };
	struct ledger ledger = { 0 };
	struct progress progress;
	int result;

	setlocale(LC_CTYPE, "");
	progress_init(&progress, &input, "Reading");
	result = input_open(&input, arguments, err);
	if (!result && !input_has_locks(&input))
		result = error_set(err, ENOENT,
				   "the trace has no pthread:* events\n"
				   "Record with `sillage record --pthread`, or run "
				   "`sillage locks -- COMMAND`.");
	if (!result)
		result = fill_ledger(&input, &ledger, &progress, err);
	progress_clear(&progress);
	if (!result)
		result = warn_of_missing_probes(&input, err);
	if (!result)
		result = write_report(&input, &ledger, request, err);
	ledger_release(&ledger);
	return input_close(&input, result);
}

/* So that a report for another program has standard output to itself. */
static int record_aside(struct recorder *recorder, char **command, const char *pid,
			const char *folder, struct error *err)
{
	int output = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), result;

	if (output < 0)
		return error_errno(err, "cannot set standard output aside");
	dup2(STDERR_FILENO, STDOUT_FILENO);
	result = record_threads(recorder, command, pid, folder, err);
	dup2(output, STDOUT_FILENO);
	close(output);
	return result;
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int type UNUSED,
			struct FTW *place UNUSED)
{
	return remove(path);
}

static char *make_scratch_folder(struct error *err)
{
	char *folder = text_format("%s/sillage-locks-XXXXXX", folder_for_scratch());

	if (folder && mkdtemp(folder))
		return folder;
	error_format_errno(err, "cannot create a folder for the trace; see TMPDIR");
	free(folder);
	return NULL;
}

static int report_on_command(const struct arguments *arguments, const struct request *request,
			     struct error *err)
{
	const char *output = arguments_value(arguments, OPTION_OUTPUT);
	char *scratch = output ? NULL : make_scratch_folder(err);
	char *paths[] = { output ? (char *)output : scratch, NULL };
	struct recorder recorder = { 0 };
	int result;

	if (!paths[0])
		return -1;
	result = (request->format == TEXT ? record_threads : record_aside)(
		&recorder, arguments->operands, arguments_value(arguments, OPTION_PID), paths[0],
		err);
	if (!result && !recorder.class_names.count && !recorder_stats(&recorder).recorded) {
		summary_print(&recorder);
		if (request->format != TEXT)
			result = write_report(&(struct input){ 0 }, &(struct ledger){ 0 }, request,
					      err);
	} else if (!result)
		result = report_on_trace(
			&(struct arguments){ .operands = paths, .operand_count = 1 }, request, err);
	if (scratch)
		nftw(scratch, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
	free(scratch);
	if (recorder.child.wait_status) {
		if (result < 0)
			report_error(err);
		result = child_pass_on_end(&recorder.child);
	}
	recorder_release(&recorder);
	return result;
}

static int run_locks(struct arguments *arguments, struct error *err)
{
	const bool attaches = arguments_find(arguments, OPTION_PID);
	const bool has_command = attaches || arguments->operands_after_dashes;
	struct request request;

	if (read_request(arguments, &request, err))
		return -1;
	arguments_for_each(option, arguments)
		if (has_command ? option->id >= OPTION_LONG_ONLY : option->id == OPTION_OUTPUT)
			return error_set(err, EINVAL, "`--%s` %s %s", option->name,
					 has_command ? "cannot go with" : "needs",
					 attaches ? "`--pid`" : "a command to run");
	if (attaches && arguments->operand_count)
		return error_set(err, EINVAL, "`--pid` goes with no trace and no command");
	if (has_command && arguments->operands_after_dashes != arguments->operand_count)
		return error_set(err, EINVAL, "give a trace or a command, not both");
	return (has_command ? report_on_command : report_on_trace)(arguments, &request, err);
}

static const struct command_option options[] = {
	{ OPTION_FORMAT, "format", "FORMAT", "text, json, or folded for flame graphs" },
	{ OPTION_LOCK, "lock", "LOCK", "Show one lock, by name or address, with histograms" },
	{ OPTION_TOP, "top", "COUNT", "Show this many locks (default: 10 in text, else all)" },
	{ OPTION_PID, "pid", "PID", "Attach to a running process, until it ends or Ctrl-C" },
	{ OPTION_OUTPUT, "output", "DIR", "Keep the trace of COMMAND or PID in DIR" },
	{ INPUT_BEGIN, "begin", "TIME", "Start at [YYYY-MM-DD] HH:MM[:SS[.NS]], or SECONDS[.NS]" },
	{ INPUT_END, "end", "TIME", "Stop after TIME" },
	{ INPUT_CLOCK_GMT, "clock-gmt", NULL, "Read those times in UTC, not in local time" },
	{ 0 },
};

const struct command locks_command = {
	.name = "locks",
	.summary = "Say which locks threads wait for, and who holds them",
	.usage = "[OPTIONS] [PATH... | SESSION | -- COMMAND [ARGUMENT...] | --pid=PID]",
	.description =
		"Ranks the locks in a trace of `sillage record --pthread` by the time spent waiting\n"
		"for them, with the code that waits and the code that holds; and finds deadlocks and\n"
		"lock-order inversions. Given a COMMAND, which needs no change, records it first.\n"
		"If it hangs, Ctrl-C shows who waits for whom. --pid takes root.",
	.example = "sillage locks -- ./server --threads=8",
	.options = options,
	.run = run_locks,
};
