/* A thread that waits on descriptors. It takes no signal, so the consumer's own threads get all. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "base/error.h"
#include "broker/watch.h"

/* All zeros is one that has not started. */
struct watcher {
	pthread_mutex_t *lock;			   /* held around each `on_ready` */
	void (*on_start)(struct watcher *watcher); /* on the thread, before the start returns */
	/* Another thread adds to it, with the lock, to free a watch. One event may then be skipped.
	 */
	uint64_t removals;

	bool is_running;
	int epoll_fd;
	struct watch end;
	pthread_t thread;
	pthread_barrier_t started;
};

/* Does nothing if it is running. */
int watcher_start(struct watcher *watcher, struct error *err);
/* Without the lock. */
void watcher_stop(struct watcher *watcher);
