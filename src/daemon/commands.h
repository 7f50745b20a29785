/* What the daemon does for each request. Only one thread at a time is in here. */
#pragma once

#include "daemon/change.h"
#include "protocol/control/message.h"

struct daemon_state {
	struct tracer *tracer;
	const char *folder;   /* the instance's, with no symbolic link in it */
	struct list sessions; /* of struct session, the oldest first */
	void (*log)(const char *format, ...) PRINTF_LIKE(1, 2);
};

/* What a handler works with. */
struct call {
	struct daemon_state *state;
	uid_t client;
	struct request request;
	struct session *session; /* the one that the request names, if its command takes one */
	struct change change;	 /* to that session; committed when the handler succeeds */
	struct reply reply;
};

/* Runs the request in the untrusted `body`, and appends the whole message of its reply. */
int commands_run(struct daemon_state *state, uid_t client, struct bytes body, struct buffer *out,
		 struct error *err);
