#include "ctl/exchange.h"

#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "ctl/locate.h"
#include "protocol/control/wire.h"

static int send_all(int fd, struct bytes content, struct error *err)
{
	while (content.size) {
		ssize_t sent =
			TEMP_FAILURE_RETRY(send(fd, content.data, content.size, MSG_NOSIGNAL));

		/* A daemon that hung up early may have said why, which is there to be read. */
		if (sent < 0)
			return errno == EPIPE ? 0 : error_errno(err, "cannot write to the daemon");
		bytes_take(&content, (size_t)sent);
	}
	return 0;
}

static int receive_all(int fd, void *data, size_t size, struct error *err)
{
	for (size_t done = 0; done < size;) {
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, (char *)data + done, size - done));

		if (got < 0 && errno != ECONNRESET)
			return error_errno(err, "cannot read from the daemon");
		if (got <= 0)
			return error_set(err, ECONNRESET, "the daemon ended before it answered");
		done += (size_t)got;
	}
	return 0;
}

int ctl_receive(int fd, const struct schema *schema, void *message, struct error *err)
{
	struct message_header header;
	int result = 0;
	void *body;

	if (receive_all(fd, &header, sizeof(header), err) ||
	    message_check_header(schema, &header, err))
		return -1;
	body = malloc(header.body_size + 1);
	if (!body)
		return error_no_memory(err);
	if (receive_all(fd, body, header.body_size, err) ||
	    wire_decode(schema, (struct bytes){ body, header.body_size }, message, err))
		result = -1;
	free(body);
	return result;
}

static int converse(int fd, struct bytes request, struct reply *reply, struct error *err)
{
	if (send_all(fd, request, err) || ctl_receive(fd, &reply_schema, reply, err))
		return -1;
	if (!reply->error_message)
		return 0;
	error_format(err, reply->error_code, "%s", reply->error_message);
	schema_release(&reply_schema, reply);
	return -1;
}

int ctl_exchange_and_stay(const struct request *request, struct reply *reply, struct error *err)
{
	struct buffer encoded = { 0 };
	int fd = -1;

	*reply = (struct reply){ 0 };
	if (!message_encode(&request_schema, request, &encoded, err))
		fd = ctl_connect(err);
	if (fd >= 0 && converse(fd, buffer_bytes(&encoded), reply, err)) {
		close(fd);
		fd = -1;
	}
	buffer_release(&encoded);
	return fd;
}

int ctl_exchange(const struct request *request, struct reply *reply, struct error *err)
{
	int fd = ctl_exchange_and_stay(request, reply, err);

	if (fd < 0)
		return -1;
	close(fd);
	return 0;
}

int ctl_command(const struct request *request, struct error *err)
{
	struct reply reply;

	if (ctl_exchange(request, &reply, err))
		return -1;
	schema_release(&reply_schema, &reply);
	return 0;
}

struct session *ctl_session_command(const struct request *request, struct error *err)
{
	struct session *session = NULL;
	struct reply reply;

	if (ctl_exchange(request, &reply, err))
		return NULL;
	if (reply.sessions.count)
		session = reply.sessions.items[--reply.sessions.count];
	else
		error_format(err, EPROTO, "the daemon's reply has no session");
	schema_release(&reply_schema, &reply);
	return session;
}
