#include "broker/tenant.h"

#include <stdlib.h>

#include "broker/connection.h"

static void connection_free(void *item)
{
	struct connection *connection = item;
	struct tenant *tenant = connection->tenant;

	tenant->descriptors -= connection->descriptors;
	tenant->memory -= connection->memory;
	watch_close(tenant->taker.watch.fd, &connection->watch);
	buffer_release(&connection->input);
	buffer_release(&connection->output);
	draft_release(&connection->draft);
	free(connection);
}

static void hang_up(struct connection *connection)
{
	list_remove(&connection->tenant->connections, connection);
	connection_free(connection);
}

static void note_impatience(const struct tenant *tenant)
{
	const struct broker_owner *owner = &tenant->house->owner;

	owner->on_impatience(owner->context, tenant->account.uid);
}

static void note_unplanned(const struct broker_owner *owner, struct app *app,
			   const struct plan_request *request)
{
	uint64_t known = MAX(app->unplanned, request->unplanned_reported);

	if (request->unplanned > known)
		owner->on_unplanned(owner->context, request->unplanned - known);
	app->unplanned = MAX(known, request->unplanned);
}

static int draft_for(struct connection *connection, const struct app *app, struct error *err)
{
	struct house *house = connection->tenant->house;
	const struct plan_request *request = connection_request(connection);
	uint32_t count = request->class_count;
	const struct sillage_class **classes = calloc(2 * (size_t)count + 1, sizeof(*classes));
	const struct plan_question with_state = { app,	classes,	   count, &house->filters,
						  NULL, &request->identity };
	const struct plan_question question = { app,	     classes + count,
						count,	     &house->filters,
						&with_state, &request->identity };
	int result;

	if (!classes)
		return error_no_memory(err);
	filters_trim(&house->filters);
	result = classes_intern(&house->classes, &connection->tenant->account,
				connection_classes(connection), count, classes, err);
	for (uint32_t i = 0; !result && i < count; i++)
		classes[count + i] = classes[i] && class_is_state(classes[i]) ? NULL : classes[i];
	if (!result)
		result = house->owner.draft_plan(house->owner.context, &question,
						 &connection->draft, err);
	if (!result)
		result = draft_encode(&connection->draft, app->number, &connection->output, err);
	free(classes);
	return result;
}

static int answer(struct connection *connection, struct error *err)
{
	const struct plan_request *request = connection_request(connection);
	struct tenant *tenant = connection->tenant;
	const struct broker_owner *owner = &tenant->house->owner;
	struct app *app = apps_meet(&tenant->apps, connection->watch.fd, connection->pid,
				    request->token, err);
	int result;

	if (!app)
		return -1;
	note_unplanned(owner, app, request);
	result = draft_for(connection, app, err);
	/* Its request has outlived it: whatever was just made for it must end too. */
	if (app->has_ended)
		owner->on_exit(owner->context, app);
	return result;
}

/* Takes the exchange as far as it will go, and returns whether there is more to come. */
static bool advance(struct connection *connection)
{
	struct account *account = &connection->tenant->account;
	enum progress progress = PROGRESS_DONE;
	struct error err;

	if (!connection->is_answered) {
		progress = connection_receive(connection, account, &err);
		if (progress == PROGRESS_DONE && answer(connection, &err))
			progress = PROGRESS_FAILED;
		if (progress == PROGRESS_FAILED && err.code != EPIPE) {
			account_warn(account, "cannot trace process %d: %s", connection->pid,
				     err.message);
			return false;
		}
		connection->is_answered = progress == PROGRESS_DONE;
	}
	if (connection->is_answered)
		progress = connection_send(connection);
	/* A request with no class is the last word of an app that exits. */
	if (progress == PROGRESS_FAILED &&
	    (!connection->is_answered || connection_request(connection)->class_count))
		note_impatience(connection->tenant);
	return progress == PROGRESS_WAITING;
}

static bool is_overdrawn(const struct tenant *tenant)
{
	return tenant->connections.count > tenant->account.most_connections ||
	       tenant->descriptors > tenant->account.most_descriptors ||
	       tenant->memory > tenant->account.most_memory;
}

/* Charges what a connection holds now. That may end the user's oldest ones, this one included. */
static void charge(struct connection *connection)
{
	struct tenant *tenant = connection->tenant;

	tenant->descriptors -= connection->descriptors;
	tenant->memory -= connection->memory;
	connection->descriptors = 1 + draft_file_count(&connection->draft);
	connection->memory = connection->input.capacity + connection->output.capacity +
			     connection->draft.targets.capacity + connection->draft.code.capacity;
	tenant->descriptors += connection->descriptors;
	tenant->memory += connection->memory;
	while (tenant->connections.count > 1 && is_overdrawn(tenant)) {
		struct connection *oldest = tenant->connections.items[0];

		list_remove(&tenant->connections, oldest);
		connection_free(oldest);
		note_impatience(tenant);
	}
}

static void on_connection_ready(struct watch *watch)
{
	struct connection *connection = container_of(watch, struct connection, watch);

	if (advance(connection))
		charge(connection);
	else
		hang_up(connection);
}

void tenant_take(struct tenant *tenant, int fd, pid_t pid)
{
	struct connection *connection = malloc(sizeof(*connection));
	struct error err;

	if (!connection) {
		close(fd);
		return;
	}
	*connection = (struct connection){ { fd, on_connection_ready }, tenant, pid };
	connection->draft.version =
		tenant->house->owner.script_socket ? PLAN_SCRIPT_VERSION : PLAN_VERSION;
	if (list_append(&tenant->connections, connection, &err) ||
	    watch_add(tenant->taker.watch.fd, &connection->watch, EPOLLIN | EPOLLOUT | EPOLLET))
		hang_up(connection);
	else
		charge(connection);
}

/* One event at a time, as handling one may free the watch of another. */
static void take_turn(struct watch *set)
{
	struct epoll_event event;
	struct watch *watch;

	if (epoll_wait(set->fd, &event, 1, 0) <= 0)
		return;
	watch = event.data.ptr;
	watch->on_ready(watch);
}

static void on_app_exit(struct apps *apps, const struct app *app)
{
	const struct broker_owner *owner = &container_of(apps, struct tenant, apps)->house->owner;

	owner->on_exit(owner->context, app);
}

struct tenant *tenant_create(struct house *house, const struct account *account)
{
	struct tenant *tenant = malloc(sizeof(*tenant));
	int fd = tenant ? epoll_create1(EPOLL_CLOEXEC) : -1;

	if (fd < 0) {
		free(tenant);
		return NULL;
	}
	*tenant =
		(struct tenant){ .taker.watch = { fd, take_turn },
				 .house = house,
				 .account = *account,
				 .apps = { fd, &tenant->account, &house->app_count, on_app_exit } };
	return tenant;
}

void tenant_free(void *item)
{
	struct tenant *tenant = item;

	list_release(&tenant->connections, connection_free);
	apps_release(&tenant->apps);
	close(tenant->taker.watch.fd);
	free(tenant);
}
