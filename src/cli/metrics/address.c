#include "cli/metrics/address.h"

#include <netdb.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Returns the port, within the address; or NULL. */
static const char *split(const char *address, char host[NI_MAXHOST])
{
	const char *colon = strrchr(address, ':'), *port = colon ? colon + 1 : address;
	const bool has_brackets = colon && address[0] == '[' && colon[-1] == ']';
	const ptrdiff_t length = colon ? colon - address - (has_brackets ? 2 : 0) : 0;
	const unsigned long number = strtoul(port, NULL, 10);

	if (port[strspn(port, "0123456789")] || !number || number > UINT16_MAX)
		return NULL;
	if (!colon) {
		snprintf(host, NI_MAXHOST, "127.0.0.1");
		return port;
	}
	/* Elsewhere no host means every interface, which must not be had by a slip. */
	if (length <= 0 || length >= NI_MAXHOST)
		return NULL;
	snprintf(host, NI_MAXHOST, "%.*s", (int)length, address + has_brackets);
	return has_brackets || !strchr(host, ':') ? port : NULL;
}

static int listen_on(const struct addrinfo *place, const char *address, struct error *err)
{
	const int fd = socket(place->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	const int yes = 1;

	/* Or the connections of a daemon that has just ended would keep the next from starting. */
	if (fd >= 0 && !setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof(yes)) &&
	    !bind(fd, place->ai_addr, place->ai_addrlen) && !listen(fd, SOMAXCONN))
		return fd;
	error_format_errno(err, "cannot listen on %s", address);
	if (fd >= 0)
		close(fd);
	return -1;
}

int address_listen(const char *address, struct error *err)
{
	const struct addrinfo wanted = { .ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM };
	char host[NI_MAXHOST];
	const char *port = split(address, host);
	struct addrinfo *places;
	int status, fd;

	if (!port)
		return error_set(
			err, EINVAL,
			"`%.64s` is not an address\n"
			"Give PORT, HOST:PORT or [IPV6]:PORT, with a port from 1 to 65535.",
			address);
	status = getaddrinfo(host, port, &wanted, &places);
	if (status)
		return error_set(err, ENOENT, "cannot find the host `%.255s`: %s", host,
				 gai_strerror(status));
	fd = listen_on(places, address, err);
	freeaddrinfo(places);
	return fd;
}
