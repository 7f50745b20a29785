/*
 * The processes that a consumer controls, and what it knows of the memory of any process.
 *
 * No process is ever under ptrace(), so a consumer that dies leaves nothing behind. A command is
 * held before its execve(), and what it will load is read from its files.
 */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#include "base/error.h"

struct processes;
struct ps_prochandle;

struct processes *processes_create(struct error *err);
/* Releases every process that is left. */
void processes_destroy(struct processes *processes);

/* Holds a command until process_continue(). `file` is looked for in $PATH. */
struct ps_prochandle *process_create(struct processes *processes, const char *file,
				     char *const *arguments, struct error *err);
/* A running process, which goes on running. */
struct ps_prochandle *process_grab(struct processes *processes, pid_t pid, struct error *err);
void process_continue(struct ps_prochandle *process);
/* As in DTrace, this kills a command that has not ended. */
void process_release(struct ps_prochandle *process);

pid_t process_pid(const struct ps_prochandle *process);
/* As waitpid() gives it; 0 while the process runs, and -1 if the kernel does not tell. */
int process_wait_status(const struct ps_prochandle *process);
bool process_has_ended(const struct ps_prochandle *process);

struct process_event {
	struct ps_prochandle *process;
	char message[256]; /* empty for the end of the process, for which DTrace gives NULL */
};

/* False if there is none. The end of a process is its last. */
bool processes_take_event(struct processes *processes, struct process_event *event);
