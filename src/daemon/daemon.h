/* The daemon of one instance: a command server in front of the tracer. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

struct daemon_state;

struct daemon_options {
	bool forbids_kernel;
	bool spawn_consumers;
	const char *group;   /* the tracing group; NULL for the default one, if that exists */
	const char *pidfile; /* absolute, or NULL; it exists while the daemon takes commands */
	/* Is told of each command. */
	void (*log)(const char *format, ...) PRINTF_LIKE(1, 2);
	/* Called before any command is taken, to load sessions. A failure ends the daemon. */
	int (*prepare)(struct daemon_state *state, void *context, struct error *err);
	/* Called once commands are taken. It may change the working folder. */
	void (*on_ready)(void *context);
	/* Called once the sockets are closed, before another daemon can take this one's place. */
	void (*on_end)(void *context);
	void *context;
};

/* Takes over the process's signals and serves until one ends it, with every trace complete. */
int daemon_run(const struct daemon_options *options, struct error *err);
