#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "cli/metrics/server.h"
#include "cli/report.h"
#include "cli/saved/autoload.h"
#include "cli/session/commands.h"
#include "cli/session/options.h"
#include "ctl/locate.h"
#include "daemon/daemon.h"

enum {
	BACKGROUND = 'b',
	DAEMONIZE = 'd',
	LOAD = 'l',
	GROUP = 'g',
	PIDFILE = 'p',
	QUIET = 'q',
	SIG_PARENT = 'S',
	VERBOSE = 'v',
	VERSION = 'V',
	SPAWN_CONSUMERS = OPTION_FIRST_OWN,
	NO_KERNEL,
	METRICS,
	REFUSED,
};

static const struct command_option options[] = {
	{ DAEMONIZE, "daemonize", NULL, "Detach and close the console; return once ready" },
	{ BACKGROUND, "background", NULL, "Detach but keep the console; return once ready" },
	{ PIDFILE, "pidfile", "PATH", "Keep the daemon's process id in PATH" },
	{ LOAD, "load", "PATH", "Load the sessions saved in PATH, not those of `auto`" },
	{ GROUP, "group", "GROUP", "Let GROUP, not `tracing`, control root's daemon" },
	{ SIG_PARENT, "sig-parent", NULL, "Send SIGUSR1 to the parent process once ready" },
	{ SPAWN_CONSUMERS, "spawn-consumers", NULL,
	  "Start the consumers before the first session" },
	{ NO_KERNEL, "no-kernel", NULL, "Refuse to trace the kernel" },
	{ METRICS, "metrics", "ADDRESS",
	  "Serve /metrics to all who reach [HOST:]PORT (127.0.0.1)" },
	{ QUIET, "quiet", NULL, "Print no warning or error" },
	{ VERBOSE, "verbose", NULL, "Log each command on standard error" },
	{ VERSION, "version", NULL, "Show the version" },
	{ 'a', "apps-sock", "PATH" },
	{ 'c', "client-sock", "PATH" },
	{ 'f', "config", "PATH" },
	{ REFUSED, "agent-tcp-port", "PORT" },
	{ REFUSED, "consumerd32-libdir", "PATH" },
	{ REFUSED, "consumerd32-path", "PATH" },
	{ REFUSED, "consumerd64-libdir", "PATH" },
	{ REFUSED, "consumerd64-path", "PATH" },
	{ REFUSED, "default-trace-format", "FORMAT" },
	{ REFUSED, "event-notifier-error-buffer-size-kernel", "COUNT" },
	{ REFUSED, "event-notifier-error-buffer-size-userspace", "COUNT" },
	{ REFUSED, "extra-kmod-probes", "NAMES" },
	{ REFUSED, "kconsumerd-cmd-sock", "PATH" },
	{ REFUSED, "kconsumerd-err-sock", "PATH" },
	{ REFUSED, "kmod-probes", "NAMES" },
	{ REFUSED, "ustconsumerd32-cmd-sock", "PATH" },
	{ REFUSED, "ustconsumerd32-err-sock", "PATH" },
	{ REFUSED, "ustconsumerd64-cmd-sock", "PATH" },
	{ REFUSED, "ustconsumerd64-err-sock", "PATH" },
	{ REFUSED, "verbose-consumer" },
	{ 0 },
};

struct launch {
	const char *saved_sessions;  /* or NULL */
	const char *metrics_address; /* or NULL */
	struct metrics_server *metrics;
	bool closes_console;
	pid_t parent_to_signal; /* or 0 */
	int ready_fd;		/* where the process that was left behind waits, or -1 */
};

/* Points the standard descriptors at /dev/null: all, or only those that are closed. */
static void plug_console(bool only_closed)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
		int null_fd =
			only_closed && fcntl(fd, F_GETFD) >= 0 ? fd : open("/dev/null", O_RDWR);

		if (null_fd >= 0 && null_fd != fd) {
			dup2(null_fd, fd);
			close(null_fd);
		}
	}
}

static int prepare(struct daemon_state *state, void *context, struct error *err)
{
	struct launch *launch = context;

	if (launch->metrics_address &&
	    !(launch->metrics = metrics_server_start(launch->metrics_address, err)))
		return -1;
	return autoload(state, launch->saved_sessions, err);
}

static void on_end(void *context)
{
	metrics_server_stop(((struct launch *)context)->metrics);
}

static void on_ready(void *context)
{
	const struct launch *launch = context;

	if (launch->parent_to_signal)
		kill(launch->parent_to_signal, SIGUSR1);
	if (launch->ready_fd < 0)
		return;
	/* A daemon's working folder would keep its file system from being unmounted. */
	if (chdir("/"))
		report_warning("cannot leave the working folder: %m");
	if (launch->closes_console)
		plug_console(false);
	if (write(launch->ready_fd, "", 1) < 0)
		report_detail("nobody waited for the daemon to be ready");
	close(launch->ready_fd);
}

static int wait_until_ready(pid_t child, int ready_fd, struct error *err)
{
	int status = 0;
	char byte;

	if (TEMP_FAILURE_RETRY(read(ready_fd, &byte, 1)) == 1)
		return STATUS_OK;
	waitpid(child, &status, 0);
	if (WIFSIGNALED(status))
		return error_set(err, EINTR, "signal %d ended the daemon as it started",
				 WTERMSIG(status));
	return STATUS_ERROR; /* the daemon has said why */
}

/* Returns in two processes: in ours once the daemon is ready, and in the daemon's at its end. */
static int run_detached(const struct daemon_options *settings, struct launch *launch,
			struct error *err)
{
	int ends[2], result;
	pid_t child;

	if (launch->closes_console)
		closefrom(STDERR_FILENO + 1);
	if (pipe2(ends, O_CLOEXEC) || (child = fork()) < 0)
		return error_errno(err, "cannot detach the daemon");
	if (child) {
		close(ends[1]);
		result = wait_until_ready(child, ends[0], err);
		close(ends[0]);
		return result;
	}
	close(ends[0]);
	setsid();
	launch->ready_fd = ends[1];
	return daemon_run(settings, err);
}

static int start(const struct arguments *arguments, const char *pidfile, struct error *err)
{
	const char *group = arguments_value(arguments, GROUP);
	struct launch launch = {
		.saved_sessions = arguments_value(arguments, LOAD),
		.metrics_address = arguments_value(arguments, METRICS),
		.closes_console = arguments_find(arguments, DAEMONIZE) != NULL,
		.parent_to_signal = arguments_find(arguments, SIG_PARENT) ? getppid() : 0,
		.ready_fd = -1,
	};
	const struct daemon_options settings = {
		.forbids_kernel = arguments_find(arguments, NO_KERNEL) != NULL,
		.spawn_consumers = arguments_find(arguments, SPAWN_CONSUMERS) != NULL,
		.group = group ? group : ctl_tracing_group(),
		.pidfile = pidfile,
		.log = report_detail,
		.prepare = prepare,
		.on_ready = on_ready,
		.on_end = on_end,
		.context = &launch,
	};

	/* Or a socket would take the number of a closed one, and get our messages. */
	plug_console(true);
	if (launch.closes_console || arguments_find(arguments, BACKGROUND))
		return run_detached(&settings, &launch, err);
	return daemon_run(&settings, err);
}

static int run(struct arguments *arguments, struct error *err)
{
	const char *given = arguments_value(arguments, PIDFILE);
	char *pidfile = NULL;
	int result;

	if (arguments_limit(arguments, 0, err) || arguments_exclude(arguments, QUIET, VERBOSE, err))
		return -1;
	if (arguments_find(arguments, VERSION)) {
		version_print();
		return STATUS_OK;
	}
	if (arguments_find(arguments, QUIET))
		report_quiet = report_silent = true;
	if (arguments_find(arguments, VERBOSE))
		report_verbose = true;
	if (given && !(pidfile = path_resolve(given, err)))
		return -1;
	result = start(arguments, pidfile, err);
	free(pidfile);
	return result;
}

const struct command daemon_command = {
	.name = "daemon",
	.summary = "Run the daemon that holds sessions",
	.usage = "[OPTIONS]",
	.description =
		"Runs the daemon, in the foreground by default. It holds the sessions and writes\n"
		"their traces; `sillage create` starts one if there is none. SIGTERM or SIGINT\n"
		"destroys every session, which completes the traces, and ends it. It first\n"
		"loads the sessions that are saved in .lttng/sessions/auto in your home.",
	.example = "sillage daemon --daemonize --pidfile=/tmp/sillage.pid",
	.options = options,
	.run = run,
};
