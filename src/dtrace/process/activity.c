/* Sees a controlled process call exec() and load libraries. */
#include <stdlib.h>
#include <string.h>
#include <sys/timerfd.h>

#include "base/proc.h"
#include "base/raw.h"
#include "dtrace/process/control.h"

#define LOOKING_PERIOD_NS (5 * NS_PER_MS)
/* In /proc/PID/stat. */
#define START_OF_STACK 28

static void tell_of_files(struct ps_prochandle *process, size_t first)
{
	const struct process_listener *listener = &process->processes->listener;

	for (size_t i = first; listener->on_file && i < process->files.count; i++)
		listener->on_file(listener->context, process->pid, process->files.items[i]);
}

/* The libraries that a program starts with are part of its start, and no events of their own. */
static void note_program(struct ps_prochandle *process, const char *path)
{
	struct error ignored;

	files_of_program(path, process->is_command ? launch_environment(&process->launch) : environ,
			 &process->files, &ignored);
	tell_of_files(process, 0);
}

static void on_code(void *context, pid_t pid, const struct mapped *mapped)
{
	struct ps_prochandle *process = context;
	size_t known = process->files.count;
	struct error ignored;

	spaces_add(&process->processes->spaces, pid, mapped);
	if (pid != process->pid || process->stage != PROCESS_RUNNING || !mapped->inode)
		return;
	if (!known) {
		note_program(process, mapped_file(pid, mapped).text);
		return;
	}
	files_add_mapped(pid, mapped, &process->files, &ignored);
	tell_of_files(process, known);
	if (process->files.count > known)
		process_post(process, "loaded %s", mapped->path);
}

static void on_fork(void *context, pid_t pid, pid_t parent)
{
	struct ps_prochandle *process = context;

	spaces_fork(&process->processes->spaces, pid, parent);
}

static void on_exec(void *context, pid_t pid, const char *name)
{
	struct ps_prochandle *process = context;

	if (pid != process->pid || process->stage == PROCESS_ENDED)
		return;
	list_release(&process->files, free);
	if (process->stage == PROCESS_RUNNING)
		process_post(process, "exec'd %s", name);
	process->stage = PROCESS_RUNNING;
}

static int on_mapped(pid_t pid, const struct mapped *mapped, void *context)
{
	if (mapped->is_code)
		on_code(context, pid, mapped);
	return 0;
}

static void look_for_exec(struct ps_prochandle *process)
{
	long long stack = proc_stat(process->pid, START_OF_STACK);
	char path[PATH_MAX] = "", first[PATH_MAX];

	if (stack <= 1 || stack == process->stack ||
	    readlink(proc_path(process->pid, "exe").text, path, sizeof(path) - 1) < 0)
		return;
	process->stack = stack;
	process->code_size = 0;
	/* A command may be seen only after its second exec(). */
	if (process->stage == PROCESS_BEFORE_EXEC) {
		const struct loaded_file *program;

		note_program(process, process->launch.program.text);
		program = process->files.count ? process->files.items[0] : NULL;
		if (program && realpath(program->path, first) && strcmp(first, path) != 0)
			process->stage = PROCESS_RUNNING;
	}
	on_exec(process, process->pid, basename(path));
	note_program(process, path);
}

static void on_timer(struct watch *watch)
{
	struct ps_prochandle *process = container_of(watch, struct ps_prochandle, timer);
	uint64_t expirations;
	long code_size;

	(void)!read(watch->fd, &expirations, sizeof(expirations));
	if (process->stage == PROCESS_HELD)
		return;
	look_for_exec(process);
	code_size = proc_status(process->pid, "VmLib", 0);
	if (process->stage == PROCESS_RUNNING && code_size != process->code_size &&
	    process->stack == proc_stat(process->pid, START_OF_STACK))
		maps_visit(process->pid, on_mapped, process);
	process->code_size = code_size;
}

int activity_watch(struct ps_prochandle *process, struct error *err)
{
	const struct sideband_owner owner = { process, on_code, on_fork, on_exec };
	const struct timespec period = timespec_from_ns(LOOKING_PERIOD_NS);
	struct processes *processes = process->processes;

	process->sideband = sideband_open(process->pid, processes->watcher.epoll_fd, &owner);
	if (!process->is_command) {
		spaces_read(&processes->spaces, process->pid);
		if (files_of_process(process->pid, &process->files, err))
			return -1;
	}
	if (process->sideband)
		return 0;
	/* Debian, for one, keeps perf_event_open() from all but root. */
	process->stack = proc_stat(process->pid, START_OF_STACK);
	process->timer =
		(struct watch){ timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK),
				on_timer };
	if (timerfd_settime(process->timer.fd, 0, &(struct itimerspec){ period, period }, NULL) ||
	    watch_add(processes->watcher.epoll_fd, &process->timer, EPOLLIN))
		return error_errno(err, "cannot watch pid %d", process->pid);
	return 0;
}

void processes_catch_up(struct processes *processes)
{
	const struct ps_prochandle *process;

	sideband_drain(processes->everybody);
	list_for_each(process, &processes->all)
		sideband_drain(process->sideband);
}

void activity_stop(struct ps_prochandle *process)
{
	sideband_close(process->sideband);
	watch_close(process->processes->watcher.epoll_fd, &process->timer);
	list_release(&process->files, free);
}

static void on_any_code(void *spaces, pid_t pid, const struct mapped *mapped)
{
	spaces_add(spaces, pid, mapped);
}

static void on_any_fork(void *spaces, pid_t pid, pid_t parent)
{
	spaces_fork(spaces, pid, parent);
}

static void on_any_exec(void *spaces UNUSED, pid_t pid UNUSED, const char *name UNUSED)
{
}

int processes_note_all(struct processes *processes, struct error *err)
{
	const struct sideband_owner owner = { &processes->spaces, on_any_code, on_any_fork,
					      on_any_exec };

	if (watcher_start(&processes->watcher, err))
		return -1;
	pthread_mutex_lock(&processes->lock);
	if (!processes->everybody)
		processes->everybody = sideband_open(-1, processes->watcher.epoll_fd, &owner);
	spaces_read(&processes->spaces, -1);
	pthread_mutex_unlock(&processes->lock);
	return 0;
}

void processes_note(struct processes *processes, pid_t pid)
{
	pthread_mutex_lock(&processes->lock);
	spaces_read(&processes->spaces, pid);
	pthread_mutex_unlock(&processes->lock);
}
