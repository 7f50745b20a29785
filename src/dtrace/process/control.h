/* What the providers, and the names of addresses, need of processes. */
#pragma once

#include <libproc.h>

#include "dtrace/process/files.h"
#include "dtrace/process/kernel_symbols.h"
#include "dtrace/process/launch.h"
#include "dtrace/process/processes.h"
#include "dtrace/process/sideband.h"
#include "dtrace/process/spaces.h"
#include "dtrace/process/watcher.h"

enum process_stage {
	PROCESS_HELD,
	PROCESS_BEFORE_EXEC, /* it has been let go */
	PROCESS_RUNNING,
	PROCESS_ENDED
};

struct ps_prochandle {
	struct processes *processes;
	pid_t pid;
	bool is_command;
	struct launch launch;
	unsigned users;
	pstatus_t status; /* these two are handed out */
	psinfo_t info;

	/* The rest is under the lock. */
	enum process_stage stage;
	int wait_status;
	struct watch exit;
	struct sideband *sideband;
	/* Without that, /proc is looked at on a timer. These tell when it has changed. */
	struct watch timer;
	long long stack, code_size;
	/* Those that it has had since its last exec(), or that it starts with. */
	struct list files;
};

struct processes {
	struct list all; /* changed by the consumer's thread alone */
	struct kernel_symbols kernel_symbols;

	pthread_mutex_t lock;
	struct watcher watcher;
	struct spaces spaces;
	struct sideband *everybody;
	struct list events;

	/* Called with the lock, after an event; and for a file that a process has loaded. */
	struct process_listener {
		void *context;
		void (*on_event)(void *context);
		void (*on_file)(void *context, pid_t pid, const struct loaded_file *file);
	} listener;
};

void processes_listen(struct processes *processes, struct process_listener listener);
/* NULL if the process was neither created nor grabbed. */
struct ps_prochandle *processes_find(const struct processes *processes, pid_t pid);
bool process_is_held(struct ps_prochandle *process);
/* Appends the struct loaded_file of any process; for a held command, those that it will have. */
int processes_list_files(struct processes *processes, pid_t pid, struct list *files,
			 struct error *err);

/* So that addresses can be named later: notes what a process has now; or all, from now on. */
void processes_note(struct processes *processes, pid_t pid);
int processes_note_all(struct processes *processes, struct error *err);

/* These are called with the lock. */
void processes_catch_up(struct processes *processes);
void process_post(struct ps_prochandle *process, const char *format, ...) PRINTF_LIKE(2, 3);
int activity_watch(struct ps_prochandle *process, struct error *err);
void activity_stop(struct ps_prochandle *process);
