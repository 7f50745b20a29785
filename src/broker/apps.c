#include "broker/apps.h"

#include <stdlib.h>
#include <sys/pidfd.h>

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
	table_remove(&apps->by_pid, table_key(app->pid));
	apps->on_exit(apps, app);
	remember(apps, app);
}

static bool watch_exit(struct apps *apps, struct app *app)
{
	struct app *before_exec = table_find(&apps->by_pid, table_key(app->pid));
	struct error err;

	if (before_exec)
		bury(&before_exec->exit);
	app->exit = (struct watch){ pidfd_open(app->pid, 0), bury };
	if (app->exit.fd >= 0 && !watch_add(apps->epoll_fd, &app->exit, EPOLLIN) &&
	    !table_add(&apps->by_pid, table_key(app->pid), app, &err))
		return true;
	watch_close(apps->epoll_fd, &app->exit);
	return false;
}

struct app *apps_meet(struct apps *apps, const struct ucred *peer, uint64_t token,
		      struct error *err)
{
	struct app_key key = { peer->uid, token };
	struct app *app = table_find(&apps->by_key, table_key(key));

	if (app)
		return app;
	app = malloc(sizeof(*app));
	if (!app || table_add(&apps->by_key, table_key(key), app, err)) {
		free(app);
		error_no_memory(err);
		return NULL;
	}
	*app = (struct app){ key, peer->pid, apps->count++ % UINT32_MAX + 1, .apps = apps };
	if (!watch_exit(apps, app))
		remember(apps, app);
	return app;
}

void apps_release(struct apps *apps)
{
	table_release(&apps->by_pid, NULL);
	table_release(&apps->by_key, app_free);
}
