/* The two TCP connections to a relay. No call waits longer than the timeout without progress. */
#pragma once

#include <sys/uio.h>

#include "model/relay_url.h"

struct link {
	int control, data; /* -1 while there are none */
	uint64_t timeout_ns;
	int unsent; /* what the kernel had yet to deliver of the data, at the last look */
	/* When something last moved, or work came after a rest. Any thread may read it. */
	uint64_t progress;
};

int link_open(struct link *link, const struct relay_url *url, struct error *err);
void link_close(struct link *link);

/* Consumes the parts. */
int link_send(struct link *link, int fd, struct iovec *parts, size_t count, struct error *err);
/* From the control connection. A reply is not progress: it may say "not yet" for ever. */
int link_receive(struct link *link, void *data, size_t size, struct error *err);

void link_note_progress(struct link *link);
/* Fails if nothing has moved for the whole timeout. */
int link_check_progress(struct link *link, struct error *err);
/*
 * While no reply is due, sleeps until `bell` can be read, or for a time unless that is negative.
 * Fails if the relay hangs up, or speaks.
 */
int link_rest(struct link *link, int bell, int time_ms, struct error *err);
