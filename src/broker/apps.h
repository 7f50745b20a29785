/*
 * The processes of one user that have asked for a plan. An app is its user and a random token,
 * since peer credentials give pid 0 across PID namespaces and a pid outlives exec().
 */
#pragma once

#include <sys/socket.h>

#include "base/table.h"
#include "broker/account.h"
#include "broker/watch.h"

/* Apps that are gone are remembered a while: a backlog may hold several requests from one. */
#define APPS_REMEMBERED 1024

struct app {
	struct app_key {
		uint64_t uid, token;
	} key;
	pid_t pid;	    /* 0 if it is outside our PID namespace */
	uint32_t number;    /* never 0 */
	uint64_t unplanned; /* as of its latest request */
	bool has_ended;

	struct apps *apps;
	struct watch exit; /* its descriptor is -1 if no notice of the exit is to come */
};

struct apps {
	int epoll_fd;
	const struct account *account;
	uint64_t *count; /* of all users' apps, ever */
	void (*on_exit)(struct apps *apps, const struct app *app);

	struct table by_key;
	struct table by_pid; /* those that are running, and have one */
	size_t running_count;
	struct app *gone[APPS_REMEMBERED];
	size_t gone_count;
};

/*
 * Finds or adds the app at the other end of a socket. It may be freed as soon as another is added
 * or exits.
 */
struct app *apps_meet(struct apps *apps, int socket_fd, pid_t pid, uint64_t token,
		      struct error *err);
void apps_release(struct apps *apps);
