#include "cli/run/child.h"

#include <stdio.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/run/descendants.h"

#define LINGERING_PERIOD_MS 1000

static void fill_taken_signals(sigset_t *signals)
{
	static const int numbers[] = { SIGCHLD, SIGHUP,	 SIGINT,  SIGQUIT, SIGTERM,
				       SIGUSR1, SIGUSR2, SIGALRM, SIGWINCH };

	sigemptyset(signals);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		sigaddset(signals, numbers[i]);
	for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
		sigaddset(signals, number);
}

int child_prepare(struct child *child, struct error *err)
{
	sigset_t signals;

	*child = (struct child){ 0 };
	fill_taken_signals(&signals);
	child->signal_fd = signalfd(-1, &signals, SFD_NONBLOCK | SFD_CLOEXEC);
	if (child->signal_fd < 0)
		return error_errno(err, "cannot watch for signals");
	/* A closed pipe or a file size limit must not end the recording before the command. */
	sigaddset(&signals, SIGPIPE);
	sigaddset(&signals, SIGXFSZ);
	sigprocmask(SIG_BLOCK, &signals, &child->inherited_mask);
	sigaction(SIGCHLD, &(struct sigaction){ .sa_handler = SIG_DFL }, &child->inherited_sigchld);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	return 0;
}

/* A byte on `line` lets it go, and it answers only if the command cannot be run. */
static _Noreturn void become(const struct child *child, char **command, int line)
{
	if (TEMP_FAILURE_RETRY(read(line, &(char){ 0 }, 1)) != 1)
		_exit(CHILD_NOT_RUNNABLE);
	sigaction(SIGCHLD, &child->inherited_sigchld, NULL);
	sigprocmask(SIG_SETMASK, &child->inherited_mask, NULL);
	execvp(command[0], command);
	(void)!write(line, &errno, sizeof(errno));
	_exit(errno == ENOENT ? CHILD_NOT_FOUND : CHILD_NOT_RUNNABLE);
}

/* Returns our end of the line. */
static int spawn(struct child *child, char **command, struct error *err)
{
	int line[2];

	child->wait_status = W_EXITCODE(CHILD_NOT_RUNNABLE, 0);
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, line))
		return error_errno(err, "cannot run %s", command[0]);
	child->pid = fork();
	if (child->pid < 0)
		error_format_errno(err, "cannot run %s", command[0]);
	if (child->pid <= 0)
		close(line[0]);
	if (!child->pid)
		become(child, command, line[1]);
	close(line[1]);
	return child->pid < 0 ? -1 : line[0];
}

static int let_go(struct child *child, const char *program, int line, struct error *err)
{
	int cause = 0;

	if (write(line, "", 1) != 1 || TEMP_FAILURE_RETRY(read(line, &cause, sizeof(cause))) <= 0)
		return 0;
	waitpid(child->pid, &child->wait_status, 0);
	errno = cause;
	return error_errno(err, "cannot run %s", program);
}

static int launch(struct child *child, char **command, child_starter *start, void *context,
		  struct error *err)
{
	int line = spawn(child, command, err), result;

	if (line < 0)
		return -1;
	/* Only now, so that the command keeps the limit that it was given. */
	descriptors_raise_limit();
	if (start(context, child->pid, err)) {
		close(line);
		waitpid(child->pid, NULL, 0);
		child->wait_status = 0;
		return -1;
	}
	result = let_go(child, command[0], line, err);
	close(line);
	return result;
}

static void stop_waiting(struct child *child, bool leaves_processes)
{
	child->left_processes = leaves_processes;
	uv_stop(child->signals.loop);
}

static void on_lingering(uv_timer_t *timer)
{
	struct child *child = container_of(timer, struct child, lingering);

	if (!child->waits_for_all && !descendants_have_tracepoints()) {
		stop_waiting(child, true);
	} else if (!child->has_said_it_waits) {
		fputs("The command has ended; recording what it left running, until Ctrl-C.\n",
		      stderr);
		child->has_said_it_waits = true;
	}
}

static void reap(struct child *child)
{
	int status;
	pid_t pid;

	while ((pid = waitpid(-1, &status, WNOHANG)) > 0) {
		if (pid != child->pid)
			continue;
		child->pid = 0;
		child->wait_status = status;
		uv_timer_start(&child->lingering, on_lingering, LINGERING_PERIOD_MS,
			       LINGERING_PERIOD_MS);
	}
	if (pid < 0)
		stop_waiting(child, false);
}

static void handle(struct child *child, const struct signalfd_siginfo *info)
{
	int number = (int)info->ssi_signo;
	/* The terminal signals the whole group, but tells only a session's leader that it is gone.
	 */
	bool has_reached_child =
		info->ssi_code == SI_KERNEL && !(number == SIGHUP && getsid(0) == getpid());

	if (number == SIGCHLD)
		reap(child);
	else if (child->pid && !has_reached_child && (pid_t)info->ssi_pid != child->pid)
		kill(child->pid, number);
	else if (!child->pid && (number == SIGINT || number == SIGTERM || number == SIGHUP))
		stop_waiting(child, waitpid(-1, NULL, WNOHANG) >= 0);
}

static void on_signals(uv_poll_t *poll, int status UNUSED, int events UNUSED)
{
	struct child *child = container_of(poll, struct child, signals);
	struct signalfd_siginfo info;

	while (read(child->signal_fd, &info, sizeof(info)) == sizeof(info))
		handle(child, &info);
}

int child_run(struct child *child, uv_loop_t *loop, char **command, child_starter *start,
	      void *context, struct error *err)
{
	int result;

	errno = -uv_poll_init(loop, &child->signals, child->signal_fd);
	if (errno)
		return error_errno(err, "cannot watch for signals");
	uv_timer_init(loop, &child->lingering);
	result = launch(child, command, start, context, err);
	if (!result) {
		uv_poll_start(&child->signals, UV_READABLE, on_signals);
		uv_run(loop, UV_RUN_DEFAULT);
	}
	uv_close((uv_handle_t *)&child->signals, NULL);
	uv_close((uv_handle_t *)&child->lingering, NULL);
	return result;
}

int child_pass_on_end(const struct child *child)
{
	int number = WTERMSIG(child->wait_status);
	sigset_t just_that;

	if (WIFEXITED(child->wait_status))
		return WEXITSTATUS(child->wait_status);
	/* Shells tell a death by Ctrl-C from an exit with 130. Our own core would only mislead. */
	fflush(NULL);
	prctl(PR_SET_DUMPABLE, 0);
	signal(number, SIG_DFL);
	sigemptyset(&just_that);
	sigaddset(&just_that, number);
	sigprocmask(SIG_UNBLOCK, &just_that, NULL);
	raise(number);
	return 128 + number;
}
