/* A process that was running before us. We only watch it: it gets no signal from us. */
#pragma once

#include <stdbool.h>
#include <uv.h>

#include "base/error.h"

/* All zeros is none. */
struct process {
	pid_t pid;
	int fd;
	char name[16];
	uv_poll_t end, signals;
	bool has_ended;
};

int process_open(struct process *process, uint64_t pid, struct error *err);
/* Runs the loop until the process ends, or `signal_fd` has a signal that asks us to. */
int process_watch(struct process *process, uv_loop_t *loop, int signal_fd, struct error *err);
void process_close(const struct process *process);
