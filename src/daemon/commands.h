/* What the daemon does for each request. Only one thread at a time is in here. */
#pragma once

#include <unistd.h>

#include "base/rights.h"
#include "daemon/change.h"
#include "daemon/triggers/triggers.h"
#include "output/relay/relay.h"
#include "protocol/control/message.h"

struct daemon_state {
	struct tracer *tracer;
	const char *folder;   /* the instance's, with no symbolic link in it */
	struct list sessions; /* of struct session, the oldest first */
	struct triggers triggers;
	struct list errands; /* see errands.h */
	void (*log)(const char *format, ...) PRINTF_LIKE(1, 2);
};

/* What one member of the tracing group may have in root's daemon. */
#define MEMBER_MAX_SESSIONS 64
#define MEMBER_MAX_LISTENERS 64
#define MEMBER_MAX_TRIGGERS 8192

struct client {
	uid_t uid;
	int fd;
	struct rights *rights; /* of a member of the tracing group; NULL for the daemon's own */
	struct buffer *output; /* for the whole message of its reply */
	bool is_awaited;       /* an errand has yet to put it there */
};

struct call;

/* What a call waits for before its last step. */
struct relay_wait {
	struct relay *relay; /* the call's; NULL if it does not wait */
	uint64_t mark, turn_count;
	/* The step needs no session, and is taken again if the client's patience ended first. */
	bool outlasts_client;
	int (*resume)(struct call *call, struct error *err);
};

/*
 * What a handler works with. It runs with the rights of the session's owner or, if its command
 * takes no session, with the client's.
 */
struct call {
	struct daemon_state *state;
	uid_t client;
	int connection; /* the client's; -1 for a command of the daemon's own */
	struct request request;
	struct session *session; /* the one that the request names, if its command takes one */
	struct change change;	 /* to that session; committed when the handler succeeds */
	struct reply reply;
	struct relay_wait wait;
};

/* Adds a warning to the reply. */
int call_warn(struct call *call, struct error *err, const char *format, ...) PRINTF_LIKE(3, 4);

static inline bool call_is_members(const struct call *call)
{
	return call->client != 0 && call->client != getuid();
}

/* Frees all but the request. */
void call_release(struct call *call);

/* Runs the request in the untrusted `body`, and fills the client's output unless it is awaited. */
int commands_run(struct daemon_state *state, struct client *client, struct bytes body,
		 struct error *err);
/* Takes the last step of a call that has waited. */
int commands_resume(struct call *call, struct error *err);
/* Makes `out` the message of a refusal. Without the memory for even this, it is left empty. */
void commands_refuse(struct buffer *out, struct error *cause);
/* Runs a request of the daemon's own as if a user had sent it, and drops the reply. */
int commands_perform(struct daemon_state *state, uid_t user, const struct request *request,
		     struct error *err);
/* The same as the daemon's user, for a request whose parts it may take; appends the warnings. */
int commands_take(struct daemon_state *state, struct request *request, struct list *warnings,
		  struct error *err);
/*
 * Does the work that no request asks for. It is called after every request, and again at the time
 * on CLOCK_MONOTONIC that it returns, unless that is UINT64_MAX.
 */
uint64_t commands_do_chores(struct daemon_state *state);
