#include "cli/session/autostart.h"

#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/report.h"
#include "ctl/client.h"
#include "ctl/locate.h"

struct autostart_policy autostart_policy;

/* Runs the daemon's launcher to its end, with its errors in `log_fd` and nothing else of ours. */
static int launch(int log_fd, struct error *err)
{
	const char *group = ctl_tracing_group();
	const char *words[] = { "sillage", "daemon", "--daemonize", group ? "--group" : NULL,
				group,	   NULL };
	const char *program = autostart_policy.program;
	posix_spawn_file_actions_t actions;
	char self[PATH_MAX];
	pid_t launcher;

	/* Through the link itself, the process would be named `exe`. */
	if (!program && !(program = realpath("/proc/self/exe", self)))
		return error_errno(err, "cannot find this program, to start the daemon");
	if (autostart_policy.program)
		words[1] = DAEMON_PROGRAM_NAME;
	report_detail("starting %s as the daemon", program);
	posix_spawn_file_actions_init(&actions);
	if (posix_spawn_file_actions_adddup2(&actions, log_fd, STDERR_FILENO) ||
	    posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDWR, 0) ||
	    posix_spawn_file_actions_adddup2(&actions, STDIN_FILENO, STDOUT_FILENO) ||
	    posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1))
		err->code = ENOMEM;
	else
		err->code = posix_spawn(&launcher, program, &actions, NULL,
					(char **)(autostart_policy.program ? words + 1 : words),
					environ);
	posix_spawn_file_actions_destroy(&actions);
	if (err->code)
		return error_set(err, err->code, "cannot run %s: %s", program, strerror(err->code));
	TEMP_FAILURE_RETRY(waitpid(launcher, NULL, 0));
	return 0;
}

static int explain_failure(int log_fd, struct error *err)
{
	const char label[] = "Error: ";
	char log[sizeof(err->message)] = "";
	const char *cause = "it gave no reason";

	if (pread(log_fd, log, sizeof(log) - 1, 0) > 0)
		cause = text_trim(log);
	if (!strncmp(cause, label, strlen(label)))
		cause += strlen(label);
	return error_set(err, ECONNREFUSED, "the daemon did not start: %s", cause);
}

/* Such as those about saved sessions that it could not load. */
static void pass_on_warnings(int log_fd)
{
	char log[8192] = "";

	if (!report_quiet && pread(log_fd, log, sizeof(log) - 1, 0) > 0 && !strstr(log, "Error: "))
		fputs(log, stderr);
}

int autostart_daemon(struct error *err)
{
	int log_fd, result;

	if (!ctl_ping(err))
		return 0;
	if (err->code != ECONNREFUSED)
		return -1;
	if (autostart_policy.is_forbidden)
		return error_set(err, ECONNREFUSED,
				 "no daemon is running, and `--no-sessiond` forbids starting one\n"
				 "Start it with `sillage daemon --daemonize`.");
	log_fd = memfd_create("daemon-errors", MFD_CLOEXEC);
	if (log_fd < 0)
		return error_errno(err, "cannot start the daemon");
	result = launch(log_fd, err);
	/* A daemon that loses a race fails only once the winner serves, which is as good. */
	if (!result && ctl_ping(err))
		result = err->code == ECONNREFUSED ? explain_failure(log_fd, err) : -1;
	if (!result)
		pass_on_warnings(log_fd);
	close(log_fd);
	return result;
}
