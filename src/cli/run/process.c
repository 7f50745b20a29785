#include "cli/run/process.h"

#include <inttypes.h>
#include <poll.h>
#include <string.h>
#include <sys/pidfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "base/proc.h"

int process_open(struct process *process, uint64_t pid, struct error *err)
{
	int fd = pid <= INT_MAX ? pidfd_open((pid_t)pid, 0) : -1;

	if (pid > INT_MAX || (fd < 0 && errno == ESRCH))
		return error_set(err, ESRCH, "there is no process %" PRIu64, pid);
	if (fd < 0 && (errno == EINVAL || errno == ENOENT))
		return error_set(err, EINVAL,
				 "%" PRIu64 " is a thread, not a process\n"
				 "Give the `Tgid` of /proc/%" PRIu64 "/status.",
				 pid, pid);
	if (fd < 0)
		return error_errno(err, "cannot watch process %" PRIu64, pid);
	*process = (struct process){ (pid_t)pid, fd };
	if (process->pid == getpid())
		return error_set(err, EINVAL, "the recorder cannot record itself");
	if (poll(&(struct pollfd){ fd, POLLIN }, 1, 0) > 0)
		return error_set(err, ESRCH, "process %d has ended", process->pid);
	proc_name(process->pid, process->name, sizeof(process->name));
	return 0;
}

static void on_end(uv_poll_t *poll, int status UNUSED, int events UNUSED)
{
	container_of(poll, struct process, end)->has_ended = true;
	uv_stop(poll->loop);
}

static void on_signals(uv_poll_t *poll, int status UNUSED, int events UNUSED)
{
	struct signalfd_siginfo info;
	uv_os_fd_t fd;

	uv_fileno((uv_handle_t *)poll, &fd);
	while (read(fd, &info, sizeof(info)) == sizeof(info))
		if (info.ssi_signo == SIGINT || info.ssi_signo == SIGTERM ||
		    info.ssi_signo == SIGHUP || info.ssi_signo == SIGQUIT ||
		    info.ssi_signo == SIGALRM)
			uv_stop(poll->loop);
}

int process_watch(struct process *process, uv_loop_t *loop, int signal_fd, struct error *err)
{
	int failure = -uv_poll_init(loop, &process->end, process->fd);

	if (!failure) {
		failure = -uv_poll_init(loop, &process->signals, signal_fd);
		if (!failure) {
			uv_poll_start(&process->end, UV_READABLE, on_end);
			uv_poll_start(&process->signals, UV_READABLE, on_signals);
			uv_run(loop, UV_RUN_DEFAULT);
			uv_close((uv_handle_t *)&process->signals, NULL);
		}
		uv_close((uv_handle_t *)&process->end, NULL);
	}
	errno = failure;
	return failure ? error_errno(err, "cannot watch process %d", process->pid) : 0;
}

void process_close(const struct process *process)
{
	if (process->pid)
		close(process->fd);
}
