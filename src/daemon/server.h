/*
 * The control socket. The loop's thread reads requests and writes replies, for any number of
 * clients at once; whole requests wait in line, and run one at a time on a worker thread.
 * Users take turns in that line. When none waits, the worker does the daemon's chores.
 */
#pragma once

#include "daemon/commands.h"

struct server {
	uv_pipe_t listener;
	struct daemon_state *state;
	gid_t group; /* whose members are served too, or NO_GROUP */
	struct list connections;
	struct list waiting; /* connections whose request is whole; the first one is running */
	uv_work_t work;
	bool is_working, has_chores;
	uint64_t chores_due;
	uv_timer_t alarm;
	void (*on_stopped)(struct server *server); /* set once it is stopping */
};

/* Call server_stop() even after a failure. */
int server_start(struct server *server, uv_loop_t *loop, struct daemon_state *state, int folder_fd,
		 gid_t group, struct error *err);
/* Has the chores done soon. */
void server_nudge(struct server *server);
/* Takes no more requests, and calls back once those that were whole have run. */
void server_stop(struct server *server, void (*on_stopped)(struct server *server));
