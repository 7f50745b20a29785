#include "output/relay/link.h"

#include <linux/sockios.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/atomic.h"
#include "base/raw.h"

/* Between two looks at how much the kernel has delivered. */
#define LOOK_PERIOD_MS 100

static void switch_on(int fd, int level, int option)
{
	setsockopt(fd, level, option, &(int){ 1 }, sizeof(int));
}

void link_note_progress(struct link *link)
{
	store_relaxed(&link->progress, monotonic_ns());
}

int link_check_progress(struct link *link, struct error *err)
{
	int unsent = 0;

	if (link->data >= 0 && !ioctl(link->data, SIOCOUTQ, &unsent) && unsent < link->unsent)
		link_note_progress(link);
	link->unsent = unsent;
	if (monotonic_ns() - link->progress < link->timeout_ns)
		return 0;
	return error_set(err, ETIMEDOUT, "it has not answered for %g s",
			 (double)link->timeout_ns / NS_PER_S);
}

static int await(struct link *link, int fd, short events, struct error *err)
{
	while (poll(&(struct pollfd){ fd, events }, 1, LOOK_PERIOD_MS) <= 0)
		if (link_check_progress(link, err))
			return -1;
	return 0;
}

static int connect_to(struct link *link, int *fd, struct addrinfo *address, uint16_t port,
		      struct error *err)
{
	int failure = 0;

	if (address->ai_family == AF_INET)
		((struct sockaddr_in *)address->ai_addr)->sin_port = htons(port);
	else
		((struct sockaddr_in6 *)address->ai_addr)->sin6_port = htons(port);
	link_note_progress(link);
	*fd = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
	if (*fd < 0 ||
	    (connect(*fd, address->ai_addr, address->ai_addrlen) && errno != EINPROGRESS))
		return error_errno(err, "cannot connect to port %u", port);
	if (await(link, *fd, POLLOUT, err))
		return -1;
	getsockopt(*fd, SOL_SOCKET, SO_ERROR, &failure, &(socklen_t){ sizeof(failure) });
	errno = failure;
	if (failure)
		return error_errno(err, "cannot connect to port %u", port);
	switch_on(*fd, IPPROTO_TCP, TCP_NODELAY);
	switch_on(*fd, SOL_SOCKET, SO_KEEPALIVE);
	return 0;
}

int link_open(struct link *link, const struct relay_url *url, struct error *err)
{
	const struct addrinfo hints = { .ai_family = url->is_ipv6 ? AF_INET6 : AF_INET,
					.ai_socktype = SOCK_STREAM };
	struct addrinfo *addresses;
	int status = getaddrinfo(url->host, NULL, &hints, &addresses);

	if (status)
		return error_set(err, ENXIO, "cannot find the host: %s", gai_strerror(status));
	for (struct addrinfo *at = addresses; at && link->data < 0; at = at->ai_next)
		if (connect_to(link, &link->control, at, url->control_port, err) ||
		    connect_to(link, &link->data, at, url->data_port, err))
			link_close(link);
	freeaddrinfo(addresses);
	return link->data < 0 ? -1 : 0;
}

void link_close(struct link *link)
{
	if (link->control >= 0)
		close(link->control);
	if (link->data >= 0)
		close(link->data);
	link->control = link->data = -1;
}

static int hung_up(struct error *err)
{
	if (errno && errno != EPIPE && errno != ECONNRESET)
		return error_errno(err, "the connection broke");
	return error_set(err, EPIPE, "it closed the connection");
}

int link_send(struct link *link, int fd, struct iovec *parts, size_t count, struct error *err)
{
	while (count) {
		const struct msghdr message = { .msg_iov = parts, .msg_iovlen = count };
		ssize_t sent = sendmsg(fd, &message, MSG_NOSIGNAL);

		if (sent < 0 && errno != EAGAIN)
			return hung_up(err);
		if (sent < 0 && await(link, fd, POLLOUT, err))
			return -1;
		if (sent < 0)
			continue;
		for (; count && (size_t)sent >= parts->iov_len; parts++, count--)
			sent -= (ssize_t)parts->iov_len;
		if (count) {
			link_note_progress(link);
			*parts = (struct iovec){ (char *)parts->iov_base + sent,
						 parts->iov_len - (size_t)sent };
		}
	}
	return 0;
}

int link_receive(struct link *link, void *data, size_t size, struct error *err)
{
	for (size_t done = 0; done < size;) {
		ssize_t got;

		errno = 0;
		got = recv(link->control, (char *)data + done, size - done, 0);
		if (got > 0) {
			done += (size_t)got;
			continue;
		}
		if (errno != EAGAIN)
			return hung_up(err);
		/* The relay holds each small reply back until the last one is acknowledged. */
		switch_on(link->control, IPPROTO_TCP, TCP_QUICKACK);
		if (await(link, link->control, POLLIN, err))
			return -1;
	}
	return 0;
}

int link_rest(struct link *link, int bell, int time_ms, struct error *err)
{
	struct pollfd watched[] = { { link->control, POLLIN },
				    { link->data, POLLIN },
				    { bell, POLLIN } };
	char byte;

	poll(watched, ARRAY_SIZE(watched), time_ms);
	for (size_t i = 0; i < 2; i++) {
		errno = 0;
		if (watched[i].revents && recv(watched[i].fd, &byte, 1, 0) > 0)
			return error_set(err, EPROTO, "it sent something that was not asked for");
		if (watched[i].revents)
			return hung_up(err);
	}
	return 0;
}
