#include "broker/apps.h"

#include <stdlib.h>
#include <sys/pidfd.h>

#ifndef SO_PEERPIDFD
#define SO_PEERPIDFD 77 /* since Linux 6.5 */
#endif

static void app_free(void *item)
{
	struct app *app = item;

	watch_close(app->apps->epoll_fd, &app->exit);
	free(app);
}

static void remember(struct apps *apps, struct app *app)
{
	struct app **place = &apps->gone[apps->gone_count++ % APPS_REMEMBERED];

	if (*place) {
		table_remove(&apps->by_key, table_key((*place)->key));
		app_free(*place);
	}
	*place = app;
}

static void bury(struct watch *watch)
{
	struct app *app = container_of(watch, struct app, exit);
	struct apps *apps = app->apps;

	watch_close(apps->epoll_fd, watch);
	if (app->pid)
		table_remove(&apps->by_pid, table_key(app->pid));
	apps->running_count--;
	app->has_ended = true;
	apps->on_exit(apps, app);
	remember(apps, app);
}

/* The socket knows its peer even in another PID namespace, and after its pid has been reused. */
static int open_process(struct app *app, int socket_fd)
{
	socklen_t size = sizeof(int);
	int fd = -1;

	if (!getsockopt(socket_fd, SOL_SOCKET, SO_PEERPIDFD, &fd, &size))
		return fd;
	if (errno == ENOPROTOOPT && app->pid)
		fd = pidfd_open(app->pid, 0);
	app->has_ended = fd < 0 && (errno == ESRCH || errno == EINVAL);
	return fd;
}

static bool watch_exit(struct apps *apps, struct app *app, int socket_fd)
{
	struct app *before_exec = table_find(&apps->by_pid, table_key(app->pid));
	struct error err;

	if (before_exec)
		bury(&before_exec->exit);
	app->exit = (struct watch){ open_process(app, socket_fd), bury };
	if (app->exit.fd >= 0 && apps->running_count < apps->account->most_apps &&
	    !watch_add(apps->epoll_fd, &app->exit, EPOLLIN) &&
	    (!app->pid || !table_add(&apps->by_pid, table_key(app->pid), app, &err))) {
		apps->running_count++;
		return true;
	}
	watch_close(apps->epoll_fd, &app->exit);
	return false;
}

struct app *apps_meet(struct apps *apps, int socket_fd, pid_t pid, uint64_t token,
		      struct error *err)
{
	struct app_key key = { apps->account->uid, token };
	struct app *app = table_find(&apps->by_key, table_key(key));

	if (app)
		return app;
	app = malloc(sizeof(*app));
	if (!app || table_add(&apps->by_key, table_key(key), app, err)) {
		free(app);
		error_no_memory(err);
		return NULL;
	}
	*app = (struct app){ key, pid, (*apps->count)++ % UINT32_MAX + 1, .apps = apps };
	if (!watch_exit(apps, app, socket_fd))
		remember(apps, app);
	return app;
}

void apps_release(struct apps *apps)
{
	table_release(&apps->by_pid, NULL);
	table_release(&apps->by_key, app_free);
}
