/* A place where programs ask a script for their plans: a socket, and the broker behind it. */
#pragma once

#include "broker/broker.h"
#include "protocol/instance.h"

enum post_kind {
	POST_COMMAND, /* a private folder, which a command finds in its environment */
	POST_USER,    /* one of the instance's, for the programs of this user */
	POST_HOST     /* the same, for root and the programs of every user */
};

struct post {
	enum post_kind kind;
	struct broker *broker; /* NULL until it is open */
	char folder[INSTANCE_PATH_MAX];
	char socket[sizeof(INSTANCE_HOST_SCRIPT_PREFIX) + 1];
	int lock_fd;
};

int post_open(struct post *post, enum post_kind kind, struct broker_owner owner, struct error *err);
/* Makes the programs that may be ours ask again, before their next event. */
void post_announce(const struct post *post);
/* Does nothing to one that is not open. */
void post_close(struct post *post);
