/*
 * The kernel's own notes of the code that processes map, of their forks and of their execs. They
 * come through perf_event_open(2), which stops nobody and misses no short-lived process.
 */
#pragma once

#include "base/mapped.h"
#include "broker/watch.h"

struct sideband;

struct sideband_owner {
	void *context;
	void (*on_code)(void *context, pid_t pid, const struct mapped *mapped);
	void (*on_fork)(void *context, pid_t pid, pid_t parent);
	void (*on_exec)(void *context, pid_t pid, const char *name);
};

/* For a process and all that it starts, or for all if `pid` is -1. NULL if the kernel refuses. */
struct sideband *sideband_open(pid_t pid, int epoll_fd, const struct sideband_owner *owner);
/* Tells the owner what has happened, as readiness in the epoll set does. Both take NULL too. */
void sideband_drain(struct sideband *sideband);
void sideband_close(struct sideband *sideband);
