#include "broker/connection.h"

#include <string.h>
#include <sys/socket.h>

#define CHUNK_SIZE 65536

static int check_request(const struct connection *connection, const struct account *account,
			 struct error *err)
{
	const struct plan_request *request = connection_request(connection);

	if (request->magic != PLAN_MAGIC || request->version != connection->draft.version)
		return error_set(err, EPROTO, "it uses another version of libsillage");
	if (request->classes_size > account->most_classes_size ||
	    request->class_count > account->most_classes ||
	    request->class_count > request->classes_size / sizeof(uint32_t))
		return error_set(err, E2BIG, "it has too many events");
	return 0;
}

enum progress connection_receive(struct connection *connection, const struct account *account,
				 struct error *err)
{
	struct buffer *input = &connection->input;

	for (;;) {
		size_t wanted = sizeof(struct plan_request);
		ssize_t received;
		char *room;

		if (input->size >= wanted) {
			if (check_request(connection, account, err))
				return PROGRESS_FAILED;
			wanted += connection_request(connection)->classes_size;
		}
		if (input->size == wanted)
			return PROGRESS_DONE;
		/* Memory follows what has come, not what is announced. */
		wanted = MIN(wanted - input->size, CHUNK_SIZE);
		room = buffer_reserve(input, wanted);
		if (!room)
			return error_no_memory(err);
		received = recv(connection->watch.fd, room, wanted, MSG_DONTWAIT);
		if (received < 0 && errno == EAGAIN)
			return PROGRESS_WAITING;
		if (received <= 0)
			return error_set(err, EPIPE, "it has left");
		input->size += (size_t)received;
	}
}

/* A message this small is sent whole or not at all. */
static ssize_t send_file(int fd, const struct draft_file *file)
{
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))] = { 0 };
	struct cmsghdr *rights = (struct cmsghdr *)control;
	struct iovec part = { (void *)&file->identity, sizeof(file->identity) };
	struct msghdr message = { .msg_iov = &part,
				  .msg_iovlen = 1,
				  .msg_control = control,
				  .msg_controllen = sizeof(control) };

	rights->cmsg_len = CMSG_LEN(sizeof(int));
	rights->cmsg_level = SOL_SOCKET;
	rights->cmsg_type = SCM_RIGHTS;
	memcpy(CMSG_DATA(rights), &file->fd, sizeof(int));
	return sendmsg(fd, &message, MSG_DONTWAIT | MSG_NOSIGNAL);
}

enum progress connection_send(struct connection *connection)
{
	const struct buffer *output = &connection->output;
	int fd = connection->watch.fd;
	ssize_t sent = 0;

	while (sent >= 0 && connection->bytes_sent < output->size) {
		sent = send(fd, output->data + connection->bytes_sent,
			    output->size - connection->bytes_sent, MSG_DONTWAIT | MSG_NOSIGNAL);
		connection->bytes_sent += MAX(sent, 0);
	}
	while (sent >= 0 && connection->files_sent < draft_file_count(&connection->draft)) {
		sent = send_file(fd, draft_file(&connection->draft, connection->files_sent));
		connection->files_sent += sent >= 0;
	}
	if (sent >= 0)
		return PROGRESS_DONE;
	return errno == EAGAIN ? PROGRESS_WAITING : PROGRESS_FAILED;
}
