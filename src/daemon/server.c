#include "daemon/server.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/raw.h"
#include "daemon/errands.h"
#include "protocol/control/group.h"
#include "protocol/instance.h"

/* How long a client has to send its request, and then to take its reply. */
#define PATIENCE_MS 5000
#define READ_SIZE 4096
/* The requests that one member of the tracing group may have under way. */
#define MEMBER_CONNECTIONS 64

struct connection {
	struct server *server;
	uv_pipe_t pipe;
	uv_timer_t deadline;
	uv_write_t write;
	struct client client;
	struct buffer input, output;
	struct bytes body; /* in `input`, once the request is whole */
	bool is_waiting;   /* in line or running: the worker may use it, so it cannot be closed */
	bool is_parked;	   /* it has run, and waits for its errand */
};

static void free_connection(uv_handle_t *deadline)
{
	struct connection *connection = deadline->data;

	rights_drop(connection->client.rights);
	buffer_release(&connection->input);
	buffer_release(&connection->output);
	free(connection);
}

static void close_deadline(uv_handle_t *pipe)
{
	struct connection *connection = pipe->data;

	uv_close((uv_handle_t *)&connection->deadline, free_connection);
}

static void hang_up(struct connection *connection)
{
	if (uv_is_closing((uv_handle_t *)&connection->pipe))
		return;
	list_remove(&connection->server->connections, connection);
	uv_close((uv_handle_t *)&connection->pipe, close_deadline);
}

static void on_deadline(uv_timer_t *deadline)
{
	hang_up(deadline->data);
}

static void on_written(uv_write_t *write, int status UNUSED)
{
	hang_up(write->handle->data);
}

static void send_output(struct connection *connection)
{
	uv_buf_t output = { .base = connection->output.data, .len = connection->output.size };

	uv_timer_start(&connection->deadline, on_deadline, PATIENCE_MS, 0);
	if (uv_write(&connection->write, (uv_stream_t *)&connection->pipe, &output, 1, on_written))
		hang_up(connection);
}

static void refuse(struct connection *connection, struct error *cause)
{
	uv_read_stop((uv_stream_t *)&connection->pipe);
	commands_refuse(&connection->output, cause);
	send_output(connection);
}

/* On the worker's thread. */
static void run_request(uv_work_t *work)
{
	struct connection *connection = work->data;
	struct error err;

	if (commands_run(connection->server->state, &connection->client, connection->body, &err))
		commands_refuse(&connection->output, &err);
}

static void run_next(struct server *server);

/* Puts a user's requests behind all others, in the same order. */
static void give_way(struct list *waiting, uid_t served)
{
	size_t others = 0;

	for (size_t i = 0; i < waiting->count; i++) {
		struct connection *connection = waiting->items[i];

		if (connection->client.uid == served)
			continue;
		memmove(waiting->items + others + 1, waiting->items + others,
			(i - others) * sizeof(*waiting->items));
		waiting->items[others++] = connection;
	}
}

/* While the worker rests. */
static void send_replies(struct server *server)
{
	for (size_t i = server->connections.count; i-- > 0;) {
		struct connection *connection = server->connections.items[i];

		if (!connection->is_parked || connection->client.is_awaited)
			continue;
		connection->is_parked = connection->is_waiting = false;
		send_output(connection);
	}
}

static void abandon_errands(struct server *server)
{
	errands_forget_clients(server->state);
	for (size_t i = server->connections.count; i-- > 0;)
		if (((struct connection *)server->connections.items[i])->is_parked)
			hang_up(server->connections.items[i]);
}

static void on_request_done(uv_work_t *work, int status UNUSED)
{
	struct connection *connection = work->data;
	struct server *server = connection->server;

	list_remove(&server->waiting, connection);
	give_way(&server->waiting, connection->client.uid);
	connection->is_parked = true;
	server->is_working = false;
	send_replies(server);
	server->has_chores = true;
	run_next(server);
}

/* On the worker's thread. */
static void do_chores(uv_work_t *work)
{
	struct server *server = container_of(work, struct server, work);

	server->chores_due = commands_do_chores(server->state);
}

static void on_alarm(uv_timer_t *alarm)
{
	server_nudge(container_of(alarm, struct server, alarm));
}

static void on_chores_done(uv_work_t *work, int status UNUSED)
{
	struct server *server = container_of(work, struct server, work);
	uint64_t now = monotonic_ns(), delay = MAX(server->chores_due, now) - now;

	server->is_working = false;
	send_replies(server);
	if (server->chores_due != UINT64_MAX && !server->on_stopped)
		uv_timer_start(&server->alarm, on_alarm, ROUND_UP(delay, NS_PER_MS) / NS_PER_MS, 0);
	run_next(server);
}

/* A request does the chores first, so a stream of requests does not keep them waiting. */
static void run_next(struct server *server)
{
	uv_loop_t *loop = server->listener.loop;

	if (server->is_working)
		return;
	server->is_working = true;
	if (server->waiting.count) {
		server->work.data = server->waiting.items[0];
		uv_queue_work(loop, &server->work, run_request, on_request_done);
	} else if (server->on_stopped) {
		abandon_errands(server);
		list_release(&server->waiting, NULL);
		list_release(&server->connections, NULL);
		server->on_stopped(server);
	} else if (server->has_chores) {
		server->has_chores = false;
		uv_queue_work(loop, &server->work, do_chores, on_chores_done);
	} else {
		server->is_working = false;
	}
}

void server_nudge(struct server *server)
{
	server->has_chores = true;
	run_next(server);
}

/* Puts the connection in line if its request is whole. */
static int examine_input(struct connection *connection, struct error *err)
{
	struct server *server = connection->server;
	struct bytes input = buffer_bytes(&connection->input);
	const struct message_header *header = bytes_take(&input, sizeof(*header));

	if (header && message_check_header(&request_schema, header, err))
		return -1;
	if (!header || input.size < header->body_size)
		return 0;
	if (list_append(&server->waiting, connection, err))
		return -1;
	connection->body = (struct bytes){ input.data, header->body_size };
	connection->is_waiting = true;
	uv_read_stop((uv_stream_t *)&connection->pipe);
	uv_timer_stop(&connection->deadline);
	run_next(server);
	return 0;
}

/* Memory follows the bytes that have come, not the size that the header claims. */
static void make_room(uv_handle_t *pipe, size_t suggested UNUSED, uv_buf_t *room)
{
	struct connection *connection = pipe->data;

	room->len = MAX(READ_SIZE, connection->input.size / 2);
	room->base = buffer_reserve(&connection->input, room->len);
}

static void on_read(uv_stream_t *pipe, ssize_t size, const uv_buf_t *room UNUSED)
{
	struct connection *connection = pipe->data;
	struct error err;

	if (size < 0) {
		hang_up(connection);
		return;
	}
	connection->input.size += (size_t)size;
	if (examine_input(connection, &err))
		refuse(connection, &err);
}

static int admit_member(const struct server *server, const struct rights *rights, struct error *err)
{
	const struct connection *other;
	size_t count = 0;

	if (server->group == NO_GROUP)
		return error_set(err, EACCES, "only user %u and root can control this daemon",
				 geteuid());
	if (!rights_have_group(rights, server->group))
		return error_set(err, EACCES,
				 "only root and the members of group %u can control this daemon",
				 server->group);
	list_for_each(other, &server->connections)
		count += other->client.uid == rights->uid;
	if (count >= MEMBER_CONNECTIONS)
		return error_set(err, EBUSY, "user %u already has %d requests under way",
				 rights->uid, MEMBER_CONNECTIONS);
	return 0;
}

static int admit(struct connection *connection, struct error *err)
{
	struct client *client = &connection->client;
	struct rights *rights;

	uv_fileno((uv_handle_t *)&connection->pipe, &client->fd);
	rights = rights_of_peer(client->fd, err);
	if (!rights)
		return -1;
	client->uid = rights->uid;
	if (client->uid == 0 || client->uid == geteuid())
		rights_drop(rights);
	else if (admit_member(connection->server, client->rights = rights, err))
		return -1;
	return list_append(&connection->server->connections, connection, err);
}

static void on_connection(uv_stream_t *listener, int status)
{
	struct server *server = listener->data;
	struct connection *connection = status ? NULL : calloc(1, sizeof(*connection));
	struct error err;

	if (!connection)
		return;
	connection->server = server;
	connection->client.output = &connection->output;
	uv_pipe_init(listener->loop, &connection->pipe, false);
	uv_timer_init(listener->loop, &connection->deadline);
	connection->pipe.data = connection->deadline.data = connection;
	uv_timer_start(&connection->deadline, on_deadline, PATIENCE_MS, 0);
	if (uv_accept(listener, (uv_stream_t *)&connection->pipe))
		hang_up(connection);
	else if (admit(connection, &err))
		refuse(connection, &err);
	else
		uv_read_start((uv_stream_t *)&connection->pipe, make_room, on_read);
}

static int open_to(int folder_fd, gid_t group)
{
	mode_t mode = 0600;

	if (group != NO_GROUP && !fchownat(folder_fd, INSTANCE_CONTROL_SOCKET, (uid_t)-1, group, 0))
		mode = 0660;
	else if (group != NO_GROUP && errno != EINVAL) /* not in our user namespace */
		return -1;
	return fchmodat(folder_fd, INSTANCE_CONTROL_SOCKET, mode, 0);
}

int server_start(struct server *server, uv_loop_t *loop, struct daemon_state *state, int folder_fd,
		 gid_t group, struct error *err)
{
	struct sockaddr_un address;
	int status;

	*server = (struct server){ .state = state, .group = group };
	uv_pipe_init(loop, &server->listener, false);
	uv_timer_init(loop, &server->alarm);
	server->listener.data = server;
	instance_address(state->folder, folder_fd, INSTANCE_CONTROL_SOCKET, &address);
	/* We hold the instance's lock, so a socket that is there is a dead daemon's. */
	unlinkat(folder_fd, INSTANCE_CONTROL_SOCKET, 0);
	status = uv_pipe_bind(&server->listener, address.sun_path);
	if (!status && open_to(folder_fd, group))
		status = -errno;
	if (!status)
		status = uv_listen((uv_stream_t *)&server->listener, SOMAXCONN, on_connection);
	errno = -status;
	return status ? error_errno(err, "cannot listen on %s/" INSTANCE_CONTROL_SOCKET,
				    state->folder)
		      : 0;
}

void server_stop(struct server *server, void (*on_stopped)(struct server *server))
{
	/* libuv removes the socket's file as it closes it. */
	uv_close((uv_handle_t *)&server->listener, NULL);
	uv_close((uv_handle_t *)&server->alarm, NULL);
	for (size_t i = server->connections.count; i-- > 0;) {
		struct connection *connection = server->connections.items[i];

		if (!connection->is_waiting)
			hang_up(connection);
	}
	server->on_stopped = on_stopped;
	run_next(server);
}
