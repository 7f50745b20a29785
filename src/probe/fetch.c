#include "probe/fetch.h"

#include <poll.h>
#include <string.h>
#include <sys/socket.h>

#define BACKLOG_PAUSE_NS (200 * NS_PER_US)
/* How long a command waits for its script while that is not stopped, and how often it looks. */
#define SCRIPT_PATIENCE_NS (2 * NS_PER_S)
#define SCRIPT_CHECK_NS (10 * NS_PER_MS)

struct exchange {
	enum source_kind kind;
	int fd;
	uint64_t deadline;
};

static uint32_t version_of(const struct exchange *exchange)
{
	return exchange->kind >= SOURCE_SCRIPT ? PLAN_SCRIPT_VERSION : PLAN_VERSION;
}

bool fetch_is_worth_trying(enum source_kind kind)
{
	const char *folder = source_of(kind)->folder;
	char path[strlen(folder) + 1 + sizeof(struct socket_name)];
	struct stat status;

	stpcpy(stpcpy(stpcpy(path, folder), "/"), source_socket(kind).text);
	return folder[0] && !stat(path, &status);
}

static bool script_is_running(void)
{
	int folder_fd = source_open(source_of(SOURCE_SCRIPT));
	int fd = folder_fd < 0 ? -1 : raw_open(folder_fd, SCRIPT_STATUS, O_RDONLY, 0);
	char status[64] = "";
	const char *name_end;

	if (fd >= 0) {
		syscall(SYS_read, fd, status, sizeof(status) - 1);
		raw_close(fd);
	}
	if (folder_fd >= 0)
		raw_close(folder_fd);
	name_end = strrchr(status, ')');
	return name_end && name_end[1] && name_end[2] && strchr("RSD", name_end[2]);
}

static bool has_unreported(enum source_kind kind)
{
	return load_relaxed(&process.life->unplanned[kind].count) !=
	       load_relaxed(&process.life->unplanned[kind].reported);
}

static uint64_t time_left(const struct exchange *exchange)
{
	uint64_t now = monotonic_ns();

	if (now < exchange->deadline)
		return exchange->deadline - now;
	/* A script that has let us down once gets no more than any daemon. */
	if (exchange->kind == SOURCE_SCRIPT && !has_unreported(SOURCE_SCRIPT) &&
	    now < exchange->deadline + SCRIPT_PATIENCE_NS && script_is_running())
		return SCRIPT_CHECK_NS;
	return 0;
}

/* After a call has failed: waits until it is worth making again. */
static bool await(const struct exchange *exchange, short events)
{
	struct pollfd wanted = { exchange->fd, events, 0 };
	uint64_t left = errno == EAGAIN || errno == EINTR ? time_left(exchange) : 0;
	struct timespec timeout = timespec_from_ns(MIN(left, NS_PER_S));

	if (!left)
		return false;
	return syscall(SYS_ppoll, &wanted, 1, &timeout, NULL, 0) >= 0 || errno == EINTR;
}

/* The backlog is everybody's, so another user may have filled it. Room cannot be polled for. */
static bool connect_in_time(const struct exchange *exchange, const struct sockaddr_un *address)
{
	while (syscall(SYS_connect, exchange->fd, address, sizeof(*address))) {
		struct timespec pause = timespec_from_ns(BACKLOG_PAUSE_NS);

		if (errno != EAGAIN || monotonic_ns() + BACKLOG_PAUSE_NS >= exchange->deadline)
			return false;
		syscall(SYS_ppoll, NULL, 0, &pause, NULL, 0);
	}
	return true;
}

static enum fetch_result connect_to(struct exchange *exchange)
{
	const struct source *source = source_of(exchange->kind);
	int folder_fd = source_open(source), cause = 0;
	int flags = SOCK_STREAM | SOCK_CLOEXEC;
	struct sockaddr_un address;

	if (folder_fd < 0)
		return errno == EPERM || errno == ENOENT ? FETCH_NOBODY : FETCH_FAILED;
	instance_address(source->folder, folder_fd, source_socket(exchange->kind).text, &address);
	/* With a full backlog, connect() fails or sleeps as this says. */
	if (exchange->deadline != NO_DEADLINE)
		flags |= SOCK_NONBLOCK;
	exchange->fd = (int)syscall(SYS_socket, AF_UNIX, flags, 0);
	if (exchange->fd < 0 || !connect_in_time(exchange, &address))
		cause = errno;
	raw_close(folder_fd);
	if (cause == ECONNREFUSED || cause == ENOENT)
		return FETCH_NOBODY;
	return cause ? FETCH_FAILED : FETCH_ANSWERED;
}

static bool send_all(const struct exchange *exchange, struct bytes message)
{
	while (message.size) {
		long sent = syscall(SYS_sendto, exchange->fd, message.data, message.size,
				    MSG_NOSIGNAL, NULL, 0);

		if (sent >= 0)
			bytes_take(&message, (size_t)sent);
		else if (!await(exchange, POLLOUT))
			return false;
	}
	return true;
}

/* With `fd`, a descriptor that comes along is put there, even on failure. */
static bool receive_all(const struct exchange *exchange, void *data, size_t size, int *fd)
{
	while (size) {
		_Alignas(struct cmsghdr) char control[CMSG_LEN(sizeof(int))];
		struct iovec part = { data, size };
		struct msghdr message = { .msg_iov = &part, .msg_iovlen = 1 };
		long received;

		if (fd && *fd < 0) {
			message.msg_control = control;
			message.msg_controllen = sizeof(control);
		}
		received = syscall(SYS_recvmsg, exchange->fd, &message, MSG_CMSG_CLOEXEC);
		if (received < 0 && await(exchange, POLLIN))
			continue;
		if (received <= 0)
			return false;
		if (fd && message.msg_controllen)
			memcpy(fd, CMSG_DATA((struct cmsghdr *)control), sizeof(*fd));
		data = (char *)data + received;
		size -= (size_t)received;
	}
	return true;
}

static bool send_request(const struct exchange *exchange, struct plan_request *request,
			 const struct batch *last)
{
	request->magic = PLAN_MAGIC;
	request->version = version_of(exchange);
	request->token = process_token();
	request->identity = (struct plan_identity){ (uint32_t)getpid(), getuid(), getgid() };
	memccpy(request->identity.name, program_invocation_short_name, '\0',
		sizeof(request->identity.name));
	request->class_count = last ? last->total_count : 0;
	request->classes_size = last ? (uint32_t)MIN(last->total_size, UINT32_MAX) : 0;
	if (!send_all(exchange, (struct bytes){ request, sizeof(*request) }))
		return false;
	for (const struct batch *batch = last ? catalog_first() : NULL; batch;
	     batch = batch == last ? NULL : batch->next)
		if (!send_all(exchange, batch->encoded))
			return false;
	return true;
}

static struct mapping *receive_file(const struct exchange *exchange, const struct reply *previous,
				    enum mapping_kind kind)
{
	struct mapping *mapping = NULL;
	struct plan_file file;
	int fd = -1;

	if (receive_all(exchange, &file, sizeof(file), &fd)) {
		mapping = reply_find_mapping(previous, &file);
		mapping = mapping ? mapping_share(mapping) : mapping_create(&file, fd, kind);
	}
	if (fd >= 0)
		raw_close(fd);
	return mapping;
}

static bool receive_body(const struct exchange *exchange, const struct reply *previous,
			 struct reply *reply)
{
	if (!receive_all(exchange, reply->channels, plan_body_size(&reply->header), NULL))
		return false;
	for (uint32_t i = 0; i < reply->header.file_count; i++)
		if (!(reply->mappings[i] =
			      receive_file(exchange, previous, reply_file_kind(reply, i))))
			return false;
	return reply_complete(reply);
}

static struct reply *receive_reply(const struct exchange *exchange, const struct reply *previous)
{
	struct plan_header header;
	struct reply *reply;

	if (!receive_all(exchange, &header, sizeof(header), NULL) || header.magic != PLAN_MAGIC ||
	    header.version != version_of(exchange) || !(reply = reply_create(&header)))
		return NULL;
	if (receive_body(exchange, previous, reply))
		return reply;
	reply_drop(reply);
	return NULL;
}

enum fetch_result fetch(enum source_kind kind, const struct batch *last, uint64_t deadline,
			const struct reply *previous, struct reply **reply)
{
	struct exchange exchange = { kind, -1, deadline };
	struct plan_request request = {
		.unplanned = load_relaxed(&process.life->unplanned[kind].count),
		.unplanned_reported = load_relaxed(&process.life->unplanned[kind].reported),
	};
	enum fetch_result result = connect_to(&exchange);

	*reply = NULL;
	if (result == FETCH_ANSWERED && send_request(&exchange, &request, last))
		*reply = receive_reply(&exchange, previous);
	if (exchange.fd >= 0)
		raw_close(exchange.fd);
	if (result == FETCH_ANSWERED && !*reply)
		return FETCH_FAILED;
	if (result != FETCH_FAILED)
		store_relaxed(&process.life->unplanned[kind].reported, request.unplanned);
	return result;
}

/* A last word, left in the daemon's backlog, so that even a frozen one learns what it missed. */
__attribute__((destructor)) static void report_unplanned(void)
{
	int saved_errno = errno;

	for (enum source_kind kind = 0; kind < SOURCE_COUNT; kind++) {
		struct reply *reply = NULL;

		if (has_unreported(kind))
			fetch(kind, NULL, 0, NULL, &reply);
		reply_drop(reply);
	}
	errno = saved_errno;
}
