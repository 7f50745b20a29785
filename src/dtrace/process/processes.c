#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/pidfd.h>
#include <sys/wait.h>

#include "base/proc.h"
#include "dtrace/process/control.h"

/* In /proc/PID/stat. */
#define EXIT_CODE 52
/* Messages past these are left out until the consumer has taken some. */
#define MOST_EVENTS 4096

/* PIDFD_GET_INFO, which tells of an exit since Linux 6.15. */
struct exit_info {
	uint64_t mask, cgroup;
	uint32_t ids[11];
	int32_t status;
};

#define GET_EXIT_INFO _IOWR(0xff, 11, struct exit_info)
#define HAS_EXIT_STATUS 8

struct processes *processes_create(struct error *err)
{
	struct processes *processes = calloc(1, sizeof(*processes));

	if (!processes) {
		error_no_memory(err);
		return NULL;
	}
	pthread_mutex_init(&processes->lock, NULL);
	processes->watcher.lock = &processes->lock;
	return processes;
}

void processes_destroy(struct processes *processes)
{
	if (!processes)
		return;
	for (size_t left = processes->all.count; left; left = processes->all.count) {
		struct ps_prochandle *process = processes->all.items[left - 1];

		process->users = 1;
		process_release(process);
	}
	pthread_mutex_lock(&processes->lock);
	processes->watcher.removals++;
	sideband_close(processes->everybody);
	pthread_mutex_unlock(&processes->lock);
	watcher_stop(&processes->watcher);
	list_release(&processes->all, NULL);
	list_release(&processes->events, free);
	spaces_release(&processes->spaces);
	kernel_symbols_release(&processes->kernel_symbols);
	free(processes);
}

void processes_listen(struct processes *processes, struct process_listener listener)
{
	pthread_mutex_lock(&processes->lock);
	processes->listener = listener;
	pthread_mutex_unlock(&processes->lock);
}

void process_post(struct ps_prochandle *process, const char *format, ...)
{
	struct processes *processes = process->processes;
	struct process_event *event = malloc(sizeof(*event));
	struct error ignored;
	va_list arguments;

	if (!event || (process->stage != PROCESS_ENDED && processes->events.count >= MOST_EVENTS) ||
	    list_append(&processes->events, event, &ignored)) {
		free(event);
		return;
	}
	event->process = process;
	va_start(arguments, format);
	vsnprintf(event->message, sizeof(event->message), format, arguments);
	va_end(arguments);
	if (processes->listener.on_event)
		processes->listener.on_event(processes->listener.context);
}

bool processes_take_event(struct processes *processes, struct process_event *event)
{
	struct process_event *first;

	pthread_mutex_lock(&processes->lock);
	first = processes->events.count ? processes->events.items[0] : NULL;
	if (first) {
		*event = *first;
		list_remove(&processes->events, first);
	}
	pthread_mutex_unlock(&processes->lock);
	if (!first)
		return false;
	free(first);
	return true;
}

/* A command stays a zombie until it is released, so that nobody else gets its id. */
static int read_wait_status(const struct ps_prochandle *process)
{
	struct exit_info info = { HAS_EXIT_STATUS };
	long long of_zombie = proc_stat(process->pid, EXIT_CODE);
	siginfo_t end;

	if (!waitid(P_PIDFD, (id_t)process->exit.fd, &end, WEXITED | WNOWAIT))
		return end.si_code == CLD_EXITED
			       ? W_EXITCODE(end.si_status, 0)
			       : end.si_status | (end.si_code == CLD_DUMPED ? WCOREFLAG : 0);
	if (!ioctl(process->exit.fd, GET_EXIT_INFO, &info) && info.mask & HAS_EXIT_STATUS)
		return info.status;
	return (int)of_zombie;
}

static void on_process_exit(struct watch *watch)
{
	struct ps_prochandle *process = container_of(watch, struct ps_prochandle, exit);
	int epoll_fd = process->processes->watcher.epoll_fd;

	sideband_drain(process->sideband);
	process->wait_status = read_wait_status(process);
	epoll_ctl(epoll_fd, EPOLL_CTL_DEL, watch->fd, NULL);
	watch_close(epoll_fd, &process->timer);
	if (process->is_command && launch_failure(&process->launch))
		process_post(process, "failed to execute %s: %s", process->launch.program.text,
			     strerror(launch_failure(&process->launch)));
	process->stage = PROCESS_ENDED;
	process_post(process, "%s", "");
}

static struct ps_prochandle *handle_create(struct processes *processes, struct error *err)
{
	struct ps_prochandle *process = malloc(sizeof(*process));

	if (!process || list_append(&processes->all, process, err)) {
		free(process);
		error_no_memory(err);
		return NULL;
	}
	*process = (struct ps_prochandle){ processes, .users = 1, .wait_status = -1,
					   .exit = { -1, on_process_exit }, .timer.fd = -1 };
	return process;
}

static int watch(struct ps_prochandle *process, struct error *err)
{
	struct processes *processes = process->processes;
	int result;

	process->exit.fd = pidfd_open(process->pid, 0);
	if (process->exit.fd < 0 && errno != ESRCH && process->pid > 0 && !kill(process->pid, 0))
		return error_errno(err, "failed to grab pid %d, which may be a thread",
				   process->pid);
	if (process->exit.fd < 0)
		return error_set(err, ESRCH, "failed to grab pid %d: no such process",
				 process->pid);
	if (pidfd_send_signal(process->exit.fd, 0, NULL, 0) && errno == EPERM)
		return error_set(err, EPERM, "failed to grab pid %d: it is another user's",
				 process->pid);
	if (watcher_start(&processes->watcher, err))
		return -1;
	pthread_mutex_lock(&processes->lock);
	result = activity_watch(process, err);
	if (!result && watch_add(processes->watcher.epoll_fd, &process->exit, EPOLLIN))
		result = error_errno(err, "cannot watch pid %d", process->pid);
	pthread_mutex_unlock(&processes->lock);
	return result;
}

struct ps_prochandle *process_create(struct processes *processes, const char *file,
				     char *const *arguments, struct error *err)
{
	struct ps_prochandle *process = handle_create(processes, err);

	if (!process)
		return NULL;
	if (!launch_hold(&process->launch, file, arguments, err)) {
		process->is_command = true;
		process->pid = process->launch.pid;
		if (!watch(process, err))
			return process;
	}
	process_release(process);
	return NULL;
}

struct ps_prochandle *processes_find(const struct processes *processes, pid_t pid)
{
	struct ps_prochandle *process;

	list_for_each(process, &processes->all)
		if (process->pid == pid)
			return process;
	return NULL;
}

struct ps_prochandle *process_grab(struct processes *processes, pid_t pid, struct error *err)
{
	struct ps_prochandle *process = processes_find(processes, pid);

	if (process) {
		process->users++;
		return process;
	}
	process = handle_create(processes, err);
	if (!process)
		return NULL;
	process->pid = pid;
	process->stage = PROCESS_RUNNING;
	if (!watch(process, err))
		return process;
	process_release(process);
	return NULL;
}

static enum process_stage stage_of(const struct ps_prochandle *process)
{
	enum process_stage stage;

	pthread_mutex_lock(&process->processes->lock);
	stage = process->stage;
	pthread_mutex_unlock(&process->processes->lock);
	return stage;
}

bool process_is_held(struct ps_prochandle *process)
{
	return stage_of(process) == PROCESS_HELD;
}

bool process_has_ended(const struct ps_prochandle *process)
{
	return stage_of(process) == PROCESS_ENDED;
}

int process_wait_status(const struct ps_prochandle *process)
{
	return process_has_ended(process) ? process->wait_status : 0;
}

pid_t process_pid(const struct ps_prochandle *process)
{
	return process->pid;
}

void process_continue(struct ps_prochandle *process)
{
	pthread_mutex_lock(&process->processes->lock);
	if (process->stage == PROCESS_HELD) {
		process->stage = PROCESS_BEFORE_EXEC;
		launch_go(&process->launch);
	}
	pthread_mutex_unlock(&process->processes->lock);
}

int processes_list_files(struct processes *processes, pid_t pid, struct list *files,
			 struct error *err)
{
	struct ps_prochandle *process = processes_find(processes, pid);

	if (!process || !process_is_held(process))
		return files_of_process(pid, files, err);
	return files_of_program(process->launch.program.text, launch_environment(&process->launch),
				files, err);
}

static void drop_events(struct ps_prochandle *process)
{
	struct list *events = &process->processes->events;

	for (size_t i = events->count; i--;) {
		struct process_event *event = events->items[i];

		if (event->process == process) {
			list_remove(events, event);
			free(event);
		}
	}
}

static void end_command(const struct ps_prochandle *process)
{
	siginfo_t end;

	/* The consumer may have waited for it, and the id be somebody else's by now. */
	if (waitid(P_PID, (id_t)process->pid, &end, WEXITED | WNOHANG | WNOWAIT))
		return;
	kill(process->pid, SIGKILL);
	TEMP_FAILURE_RETRY(waitpid(process->pid, NULL, 0));
}

void process_release(struct ps_prochandle *process)
{
	struct processes *processes = process->processes;

	if (--process->users)
		return;
	pthread_mutex_lock(&processes->lock);
	processes->watcher.removals++;
	processes_catch_up(processes);
	activity_stop(process);
	watch_close(processes->watcher.epoll_fd, &process->exit);
	drop_events(process);
	list_remove(&processes->all, process);
	pthread_mutex_unlock(&processes->lock);
	if (process->is_command)
		end_command(process);
	launch_release(&process->launch);
	free(process);
}
