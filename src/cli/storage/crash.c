#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"
#include "base/units.h"
#include "cli/report.h"
#include "cli/session/commands.h"
#include "cli/storage/commands.h"
#include "output/recovery.h"

#define MOST_VIEWER_WORDS 64

enum {
	EXTRACT = 'x',
	VIEWER = 'e',
	VERBOSE = 'v',
	VERSION = 'V',
};

static const struct command_option options[] = {
	{ EXTRACT, "extract", "DIR", "Write the traces to DIR, and do not show them" },
	{ VIEWER, "viewer", "COMMAND", "Show them with COMMAND, not with `sillage view`" },
	{ VERBOSE, "verbose", NULL, "Say more, on standard error" },
	{ VERSION, "version", NULL, "Show the version" },
	{ 0 },
};

static int extract(struct recovery *recovery, const char *source, const char *target,
		   struct error *err)
{
	if (recovery_run(recovery, source, target, err))
		return -1;
	report_detail("read %zu buffer%s", recovery->buffer_count, plural(recovery->buffer_count));
	return recovery->damaged_count ? STATUS_ERROR : STATUS_OK;
}

/* Ctrl-C ends the viewer, and leaves us to remove the traces. */
static int run_viewer(const char *program, char **words, struct error *err)
{
	sigset_t interrupts, before;
	posix_spawnattr_t attributes;
	int status;
	pid_t pid;

	sigemptyset(&interrupts);
	sigaddset(&interrupts, SIGINT);
	sigaddset(&interrupts, SIGQUIT);
	sigprocmask(SIG_BLOCK, &interrupts, &before);
	signal(SIGCHLD, SIG_DFL);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
	posix_spawnattr_setsigmask(&attributes, &before);
	errno = posix_spawnp(&pid, program, NULL, &attributes, words, environ);
	posix_spawnattr_destroy(&attributes);
	if (errno || TEMP_FAILURE_RETRY(waitpid(pid, &status, 0)) < 0)
		return error_errno(err, "cannot run `%s`", words[0]);
	return status ? STATUS_ERROR : STATUS_OK;
}

static int view(const char *viewer, char *folder, struct error *err)
{
	char *text = strdup(viewer ? viewer : "sillage view"), *rest = text;
	char *words[MOST_VIEWER_WORDS + 2] = { NULL };
	size_t count = 0;
	int status;

	if (!text)
		return error_no_memory(err);
	while (count <= MOST_VIEWER_WORDS && (words[count] = strtok_r(NULL, BLANKS, &rest)))
		count++;
	if (!count || count > MOST_VIEWER_WORDS) {
		status = error_set(err, EINVAL, "a viewer has from 1 to %d words",
				   MOST_VIEWER_WORDS);
	} else {
		words[count] = folder;
		status = run_viewer(viewer ? words[0] : "/proc/self/exe", words, err);
	}
	free(text);
	return status;
}

static int show(struct recovery *recovery, const char *source, const char *viewer,
		struct error *err)
{
	struct path folder = path_join(folder_for_scratch(), "sillage-crash-XXXXXX");
	int status;

	if (!mkdtemp(folder.text))
		return error_errno(err, "cannot create %s", folder.text);
	status = extract(recovery, source, folder.text, err);
	if (status >= 0 && recovery->buffer_count) {
		int viewed = view(viewer, folder.text, err);

		status = viewed ? viewed : status;
	}
	folder_remove(folder.text);
	return status;
}

static int run(struct arguments *arguments, struct error *err)
{
	const char *source = arguments->operands[0], *target = arguments_value(arguments, EXTRACT);
	struct recovery recovery = { report_error };
	int status;

	if (arguments_find(arguments, VERSION)) {
		version_print();
		return STATUS_OK;
	}
	if (arguments_limit(arguments, 1, err) ||
	    arguments_exclude(arguments, EXTRACT, VIEWER, err))
		return -1;
	if (!source)
		return error_set(err, EINVAL, "the folder of the buffers is missing");
	if (!*source || (target && !*target))
		return error_set(err, EINVAL, "a path cannot be empty");
	report_verbose |= arguments_find(arguments, VERBOSE) != NULL;
	if (!target)
		return show(&recovery, source, arguments_value(arguments, VIEWER), err);
	status = extract(&recovery, source, target, err);
	if (status >= 0 && recovery.buffer_count)
		report_progress("Recovered %s event%s: %s in %s",
				format_count(recovery.totals.events).text,
				plural(recovery.totals.events),
				format_size(recovery.totals.size).text, target);
	return status;
}

const struct command crash_command = {
	.name = "crash",
	.summary = "Recover the events that a crash left in buffers",
	.usage = "[--extract=DIR | --viewer=COMMAND] SHMDIR",
	.description =
		"Shows, or writes as traces, the events in the buffers of sessions that were created\n"
		"with `--shm-path=SHMDIR`: all that was committed and not yet in the session's trace.\n"
		"It needs no daemon, and leaves the buffers as they are.",
	.example = "sillage crash --extract=last-moments /dev/shm/web",
	.options = options,
	.run = run,
};
