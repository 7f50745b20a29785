/* A thread that waits on descriptors. It takes no signal, so the consumer's own threads get all. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

#include "base/error.h"
#include "broker/watch.h"

/* All zeros is one that has not started. */
struct watcher {
	/* Held around each `on_ready`. Whoever holds it may close and free a watch. */
	pthread_mutex_t *lock;
	void (*on_start)(struct watcher *watcher); /* on the thread, before the start returns */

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
