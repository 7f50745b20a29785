/*
 * A command run under our watch. It gets the signals, limits and descriptors that we were given,
 * and the signals that are sent to us; we end as it ended.
 */
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <uv.h>

#include "base/error.h"

/* Exit statuses, as shells have them. */
#define CHILD_NOT_RUNNABLE 126
#define CHILD_NOT_FOUND 127

struct child {
	sigset_t inherited_mask;
	struct sigaction inherited_sigchld;
	int signal_fd;
	uv_poll_t signals;
	uv_timer_t lingering;

	bool waits_for_all; /* of what the command leaves running, even with no tracepoints */

	pid_t pid; /* 0 once it has ended */
	int wait_status;
	bool has_said_it_waits;
	bool left_processes; /* some were still running when we stopped waiting */
};

/* Takes the signals over. Call it before any thread starts. */
int child_prepare(struct child *child, struct error *err);

/* Called once the command's process is there. It runs nothing until then, nor after a failure. */
typedef int child_starter(void *context, pid_t pid, struct error *err);

/*
 * Runs the command and the loop, until the command and what it left running have ended. Orphans
 * that have no tracepoints get a second; a signal ends the wait for the others.
 * A command that cannot be run gives -1 with `wait_status` set.
 */
int child_run(struct child *child, uv_loop_t *loop, char **command, child_starter *start,
	      void *context, struct error *err);

/* The command's exit status. If a signal ended it, that signal ends us here. */
int child_pass_on_end(const struct child *child);
