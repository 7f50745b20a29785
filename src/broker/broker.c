#include "broker/broker.h"

#include <stdio.h>
#include <stdlib.h>

#include "broker/connection.h"
#include "protocol/instance.h"

/* Past this many unfinished exchanges, the oldest is dropped. */
#define MOST_CONNECTIONS 1024
/* In one dispatch, so that a flood of apps leaves time for the owner's other work. */
#define MOST_STEPS 64

struct broker {
	struct broker_owner owner;
	int folder_fd, spare_fd, epoll_fd;
	struct watch listener;
	struct list connections;
	struct apps apps;
	struct classes classes;
	struct filters filters;
};

static void connection_free(void *item)
{
	struct connection *connection = item;

	watch_close(connection->broker->epoll_fd, &connection->watch);
	buffer_release(&connection->input);
	buffer_release(&connection->output);
	draft_release(&connection->draft);
	free(connection);
}

static void hang_up(struct connection *connection)
{
	list_remove(&connection->broker->connections, connection);
	connection_free(connection);
}

static void note_unplanned(struct broker *broker, struct app *app,
			   const struct plan_request *request)
{
	uint64_t known = MAX(app->unplanned, request->unplanned_reported);

	if (request->unplanned > known)
		broker->owner.on_unplanned(broker->owner.context, request->unplanned - known);
	app->unplanned = MAX(known, request->unplanned);
}

static int draft_for(struct connection *connection, const struct app *app, struct error *err)
{
	struct broker *broker = connection->broker;
	const struct plan_request *request = connection_request(connection);
	uint32_t count = request->class_count;
	const struct sillage_class **classes = calloc(2 * (size_t)count + 1, sizeof(*classes));
	const struct plan_question with_state = { app,	classes,	   count, &broker->filters,
						  NULL, &request->identity };
	const struct plan_question question = { app,	     classes + count,
						count,	     &broker->filters,
						&with_state, &request->identity };
	int result;

	if (!classes)
		return error_no_memory(err);
	filters_trim(&broker->filters);
	result = classes_intern(&broker->classes, connection_classes(connection), count, classes,
				err);
	for (uint32_t i = 0; !result && i < count; i++)
		classes[count + i] = classes[i] && class_is_state(classes[i]) ? NULL : classes[i];
	if (!result)
		result = broker->owner.draft_plan(broker->owner.context, &question,
						  &connection->draft, err);
	if (!result)
		result = draft_finish(&connection->draft, app->number, &connection->output, err);
	free(classes);
	return result;
}

static int answer(struct connection *connection, const struct ucred *peer, struct error *err)
{
	const struct plan_request *request = connection_request(connection);
	struct app *app = apps_meet(&connection->broker->apps, peer, request->token, err);

	if (!app)
		return -1;
	note_unplanned(connection->broker, app, request);
	return draft_for(connection, app, err);
}

/* Takes the exchange as far as it will go, and returns whether there is more to come. */
static bool advance(struct connection *connection, const struct ucred *peer)
{
	const struct broker_owner *owner = &connection->broker->owner;
	enum progress progress = PROGRESS_DONE;
	struct error err;

	if (!connection->is_answered) {
		progress = connection_receive(connection, &err);
		if (progress == PROGRESS_DONE && answer(connection, peer, &err))
			progress = PROGRESS_FAILED;
		if (progress == PROGRESS_FAILED && err.code != EPIPE) {
			fprintf(stderr, "Warning: cannot trace process %d: %s\n", peer->pid,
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
		owner->on_impatience(owner->context);
	return progress == PROGRESS_WAITING;
}

static void on_connection_ready(struct watch *watch)
{
	struct connection *connection = container_of(watch, struct connection, watch);
	struct ucred peer;
	socklen_t size = sizeof(peer);

	if (getsockopt(watch->fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) ||
	    (geteuid() && peer.uid != geteuid()) || !advance(connection, &peer))
		hang_up(connection);
}

static void take_connection(struct broker *broker, int fd)
{
	struct connection *connection = calloc(1, sizeof(*connection));
	struct error err;

	if (!connection) {
		close(fd);
		return;
	}
	*connection = (struct connection){ { fd, on_connection_ready }, broker };
	if (broker->connections.count == MOST_CONNECTIONS)
		hang_up(broker->connections.items[0]);
	if (list_append(&broker->connections, connection, &err) ||
	    watch_add(broker->epoll_fd, &connection->watch, EPOLLIN | EPOLLOUT | EPOLLET))
		hang_up(connection);
}

static void on_listener_ready(struct watch *watch)
{
	struct broker *broker = container_of(watch, struct broker, listener);
	int fd = accept4(watch->fd, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);

	/* Out of descriptors, the app is turned away: left waiting, it would keep us spinning. */
	if (fd < 0 && errno == EMFILE) {
		close(broker->spare_fd);
		close(accept4(watch->fd, NULL, NULL, SOCK_CLOEXEC));
		broker->spare_fd = fcntl(broker->folder_fd, F_DUPFD_CLOEXEC, 0);
	}
	if (fd >= 0)
		take_connection(broker, fd);
}

bool broker_dispatch(struct broker *broker)
{
	struct epoll_event event;

	/* One at a time, as handling an event may free the watch of another. */
	for (int i = 0; i < MOST_STEPS; i++) {
		struct watch *watch;

		if (epoll_wait(broker->epoll_fd, &event, 1, 0) <= 0)
			return false;
		watch = event.data.ptr;
		watch->on_ready(watch);
	}
	return true;
}

static void on_app_exit(struct apps *apps, const struct app *app)
{
	const struct broker_owner *owner = &container_of(apps, struct broker, apps)->owner;

	owner->on_exit(owner->context, app);
}

static int listen_in(struct broker *broker, const char *folder)
{
	struct sockaddr_un address;

	broker->folder_fd = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	if (broker->folder_fd < 0 ||
	    (broker->spare_fd = fcntl(broker->folder_fd, F_DUPFD_CLOEXEC, 0)) < 0 ||
	    (broker->epoll_fd = epoll_create1(EPOLL_CLOEXEC)) < 0 ||
	    (broker->listener.fd = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) <
		    0)
		return -1;
	unlinkat(broker->folder_fd, INSTANCE_APPS_SOCKET, 0);
	instance_address(folder, broker->folder_fd, INSTANCE_APPS_SOCKET, &address);
	if (bind(broker->listener.fd, (struct sockaddr *)&address, sizeof(address)) ||
	    fchmodat(broker->folder_fd, INSTANCE_APPS_SOCKET, geteuid() ? 0600 : 0666, 0) ||
	    listen(broker->listener.fd, SOMAXCONN))
		return -1;
	return watch_add(broker->epoll_fd, &broker->listener, EPOLLIN);
}

struct broker *broker_create(const char *folder, const struct broker_owner *owner,
			     struct error *err)
{
	struct broker *broker = malloc(sizeof(*broker));

	if (!broker) {
		error_no_memory(err);
		return NULL;
	}
	*broker = (struct broker){ *owner, -1, -1, -1, { -1, on_listener_ready } };
	if (listen_in(broker, folder)) {
		error_errno(err, "cannot listen for apps in %s", folder);
		broker_destroy(broker);
		return NULL;
	}
	broker->apps = (struct apps){ broker->epoll_fd, on_app_exit };
	return broker;
}

void broker_destroy(struct broker *broker)
{
	const int fds[] = { broker->folder_fd, broker->spare_fd, broker->epoll_fd };

	unlinkat(broker->folder_fd, INSTANCE_APPS_SOCKET, 0);
	watch_close(broker->epoll_fd, &broker->listener);
	list_release(&broker->connections, connection_free);
	apps_release(&broker->apps);
	filters_release(&broker->filters);
	classes_release(&broker->classes);
	for (size_t i = 0; i < ARRAY_SIZE(fds); i++)
		if (fds[i] >= 0)
			close(fds[i]);
	free(broker);
}

int broker_fd(const struct broker *broker)
{
	return broker->epoll_fd;
}

uint64_t broker_app_count(const struct broker *broker)
{
	return broker->apps.count;
}

const struct list *broker_classes(const struct broker *broker)
{
	return &broker->classes.all;
}
