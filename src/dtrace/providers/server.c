#include "dtrace/providers/server.h"

#include <stdlib.h>
#include <sys/eventfd.h>

#include "base/atomic.h"
#include "base/background.h"
#include "base/proc.h"
#include "base/raw.h"
#include "dtrace/providers/plans.h"
#include "dtrace/providers/post.h"

struct door {
	struct post post;
	struct watch watch;
	struct server *server;
};

struct arrival {
	pid_t pid;
	struct list files;
};

struct server {
	struct providers *providers;
	struct plans plans;
	struct watcher watcher;
	struct door commands, running;
	struct list grabbed; /* their ids; empty if every program that is running is ours */
	uint64_t unplanned;

	struct pledge pledge;

	/* The processes' thread must not wait for the providers' lock. */
	pthread_mutex_t arrivals_lock;
	struct list arrivals;
	struct watch bell;
};

static uid_t user_of(const struct ps_prochandle *target)
{
	long uid = target->is_command ? -1 : proc_status(target->pid, "Uid", 1);

	return uid < 0 ? geteuid() : (uid_t)uid;
}

bool server_targets_mix_users(const struct providers *providers)
{
	const struct list *targets = &providers->processes->all;
	const struct ps_prochandle *target;

	list_for_each(target, targets)
		if (user_of(target) != user_of(targets->items[0]))
			return true;
	return false;
}

static bool is_ours(const struct door *door, const struct app *app)
{
	const struct list *grabbed = &door->server->grabbed;
	const pid_t *pid;

	list_for_each(pid, grabbed)
		if (*pid == app->pid)
			return door->post.kind != POST_COMMAND;
	return door->post.kind == POST_COMMAND || !grabbed->count;
}

static int draft_plan(void *context, const struct plan_question *question, struct draft *draft,
		      struct error *err)
{
	struct door *door = context;

	if (!is_ours(door, question->app))
		return 0;
	return plans_draft(&door->server->plans, question, draft, err);
}

static void on_unplanned(void *context, uint64_t count)
{
	((struct door *)context)->server->unplanned += count;
}

static void on_app_exit(void *context, const struct app *app)
{
	struct door *door = context;

	if (!door->server->plans.options.in_kernel && is_ours(door, app))
		d_engine_forget(door->server->providers->engine, app->key.token);
}

static void on_impatience(void *context, uid_t uid UNUSED)
{
	post_announce(&((struct door *)context)->post);
}

static bool serve(struct door *door)
{
	struct server *server = door->server;
	bool has_more = broker_dispatch(door->post.broker);

	if (!server->unplanned)
		return has_more;
	d_engine_lose(server->providers->engine, server->unplanned);
	providers_warn(
		server->providers,
		"up to %ju firings were missed, by programs that this script did not answer in time",
		(uintmax_t)server->unplanned);
	server->unplanned = 0;
	return has_more;
}

static void on_door_ready(struct watch *watch)
{
	serve(container_of(watch, struct door, watch));
}

static int open_door(struct server *server, struct door *door, enum post_kind kind,
		     struct error *err)
{
	const struct broker_owner owner = { door, draft_plan, on_unplanned, on_app_exit,
					    on_impatience };

	door->server = server;
	if (post_open(&door->post, kind, owner, err))
		return -1;
	door->watch = (struct watch){ broker_fd(door->post.broker), on_door_ready };
	if (watch_add(server->watcher.epoll_fd, &door->watch, EPOLLIN))
		return error_errno(err, "cannot wait for programs");
	return 0;
}

static int serve_command(struct server *server, struct ps_prochandle *command, struct error *err)
{
	if (!server->commands.post.broker &&
	    open_door(server, &server->commands, POST_COMMAND, err))
		return -1;
	return launch_set_variable(&command->launch, SCRIPT_VARIABLE, server->commands.post.folder,
				   err);
}

static int add_target(struct server *server, struct ps_prochandle *target, struct error *err)
{
	pid_t *pid;

	if (process_is_held(target))
		return serve_command(server, target, err);
	pid = arena_copy(&server->providers->arena, &target->pid, sizeof(*pid));
	return pid ? list_append(&server->grabbed, pid, err) : error_no_memory(err);
}

static int open_doors(struct server *server, struct error *err)
{
	const struct list *targets = &server->providers->processes->all;
	bool is_for_others = !targets->count && server->plans.options.in_kernel;
	struct ps_prochandle *target;

	server->plans.user = targets->count ? user_of(targets->items[0]) : geteuid();
	list_for_each(target, targets) {
		is_for_others |= user_of(target) != geteuid();
		if (add_target(server, target, err))
			return -1;
	}
	if (targets->count && !server->grabbed.count)
		return 0;
	if (open_door(server, &server->running, is_for_others && !geteuid() ? POST_HOST : POST_USER,
		      err))
		return -1;
	post_announce(&server->running.post);
	return 0;
}

static void arrival_free(void *item)
{
	struct arrival *arrival = item;

	list_release(&arrival->files, free);
	free(arrival);
}

static void on_file(void *context, pid_t pid, const struct loaded_file *file)
{
	struct arrival *arrival = calloc(1, sizeof(*arrival));
	struct server *server = context;
	struct error ignored;

	if (!arrival)
		return;
	arrival->pid = pid;
	pthread_mutex_lock(&server->arrivals_lock);
	if (files_add_copy(file, &arrival->files, &ignored) ||
	    list_append(&server->arrivals, arrival, &ignored))
		arrival_free(arrival);
	pthread_mutex_unlock(&server->arrivals_lock);
	eventfd_write(server->bell.fd, 1);
}

static void on_bell(struct watch *watch)
{
	struct server *server = container_of(watch, struct server, bell);
	const struct arrival *arrival;
	struct list arrivals;
	struct error err;

	eventfd_read(watch->fd, &(eventfd_t){ 0 });
	pthread_mutex_lock(&server->arrivals_lock);
	arrivals = server->arrivals;
	server->arrivals = (struct list){ 0 };
	pthread_mutex_unlock(&server->arrivals_lock);
	list_for_each(arrival, &arrivals) {
		const struct loaded_file *file;

		/* A process may be gone by now, and then there was nothing to miss. */
		list_for_each(file, &arrival->files)
			if (providers_add_file(server->providers, arrival->pid, file, &err) &&
			    err.code != ESRCH)
				providers_warn(server->providers,
					       "cannot enable the probes of %s: %s", file->name,
					       err.message);
	}
	list_release(&arrivals, arrival_free);
}

static void on_event(void *context)
{
	d_engine_wake(((struct server *)context)->providers->engine);
}

static void start_pulse(struct watcher *watcher)
{
	struct server *server = container_of(watcher, struct server, watcher);
	uint32_t *pulse = server->plans.pulse.address;

	if (pulse)
		background_pledge(&server->pledge, pulse);
}

static int start(struct server *server, struct error *err)
{
	const struct server_options *options = &server->plans.options;
	struct providers *providers = server->providers;
	bool follows_files = options->in_kernel && providers->processes->all.count;
	int result = 0;

	if (options->serves_programs && plans_open(&server->plans, err))
		return -1;
	if ((options->serves_programs || follows_files) && watcher_start(&server->watcher, err))
		return -1;
	if (follows_files) {
		server->bell.fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
		if (watch_add(server->watcher.epoll_fd, &server->bell, EPOLLIN))
			return error_errno(err, "cannot follow the target");
	}
	processes_listen(
		providers->processes,
		(struct process_listener){ server, on_event, follows_files ? on_file : NULL });
	pthread_mutex_lock(&providers->lock);
	if (options->serves_programs)
		result = open_doors(server, err);
	pthread_mutex_unlock(&providers->lock);
	return result;
}

struct server *server_create(struct providers *providers, const struct server_options *options,
			     struct error *err)
{
	struct server *server = malloc(sizeof(*server));

	if (!server) {
		error_no_memory(err);
		return NULL;
	}
	*server = (struct server){ providers,
				   { providers, *options },
				   { &providers->lock, start_pulse },
				   .arrivals_lock = PTHREAD_MUTEX_INITIALIZER,
				   .bell = { -1, on_bell } };
	if (!start(server, err))
		return server;
	server_destroy(server);
	return NULL;
}

/* Programs that gave up on us have left word of what they missed. */
static void close_door(struct door *door)
{
	const uint64_t deadline = monotonic_ns() + 100 * NS_PER_MS;
	bool was_asked;

	if (!door->post.broker)
		return;
	while (serve(door) && monotonic_ns() < deadline)
		continue;
	was_asked = broker_app_count(door->post.broker);
	post_close(&door->post);
	if (was_asked)
		post_announce(&door->post);
}

void server_destroy(struct server *server)
{
	if (!server)
		return;
	processes_listen(server->providers->processes, (struct process_listener){ 0 });
	watcher_stop(&server->watcher);
	plans_close(&server->plans);
	close_door(&server->commands);
	close_door(&server->running);
	if (server->bell.fd >= 0)
		close(server->bell.fd);
	list_release(&server->arrivals, arrival_free);
	list_release(&server->grabbed, NULL);
	free(server);
}
