#include "dtrace/process/watcher.h"

#include <sys/eventfd.h>

#include "base/background.h"

static void *run(void *context)
{
	struct watcher *watcher = context;
	struct watch *watch = NULL;

	if (watcher->on_start)
		watcher->on_start(watcher);
	pthread_barrier_wait(&watcher->started);
	pthread_mutex_lock(watcher->lock);
	while (watch != &watcher->end) {
		uint64_t removals = watcher->removals;
		struct epoll_event event;

		pthread_mutex_unlock(watcher->lock);
		watch = epoll_wait(watcher->epoll_fd, &event, 1, -1) > 0 ? event.data.ptr : NULL;
		pthread_mutex_lock(watcher->lock);
		if (watch && removals == watcher->removals && watch->on_ready)
			watch->on_ready(watch);
	}
	pthread_mutex_unlock(watcher->lock);
	return NULL;
}

static int start_thread(struct watcher *watcher)
{
	pthread_barrier_init(&watcher->started, NULL, 2);
	if (background_start(&watcher->thread, run, watcher))
		return -1;
	pthread_barrier_wait(&watcher->started);
	return 0;
}

static void close_all(struct watcher *watcher)
{
	watch_close(watcher->epoll_fd, &watcher->end);
	if (watcher->epoll_fd >= 0)
		close(watcher->epoll_fd);
}

int watcher_start(struct watcher *watcher, struct error *err)
{
	if (watcher->is_running)
		return 0;
	watcher->epoll_fd = epoll_create1(EPOLL_CLOEXEC);
	watcher->end = (struct watch){ eventfd(0, EFD_CLOEXEC) };
	if (watch_add(watcher->epoll_fd, &watcher->end, EPOLLIN) || start_thread(watcher)) {
		error_errno(err, "cannot start a thread");
		close_all(watcher);
		return -1;
	}
	watcher->is_running = true;
	return 0;
}

void watcher_stop(struct watcher *watcher)
{
	if (!watcher->is_running)
		return;
	eventfd_write(watcher->end.fd, 1);
	pthread_join(watcher->thread, NULL);
	close_all(watcher);
	watcher->is_running = false;
}
