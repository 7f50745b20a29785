#pragma once

#include "protocol/control/message.h"

/*
 * Sends a request to the daemon of the caller's instance, and waits for the reply; an error in
 * the reply becomes the caller's. On success, release the reply with schema_release().
 */
int ctl_exchange(const struct request *request, struct reply *reply, struct error *err);
/* The same, for a reply that holds nothing of use. */
int ctl_command(const struct request *request, struct error *err);
/* The same, for a reply that holds a session. Returns it, for session_free(); or NULL. */
struct session *ctl_session_command(const struct request *request, struct error *err);
/* The same, but returns the connection, or -1. */
int ctl_exchange_and_stay(const struct request *request, struct reply *reply, struct error *err);
/* Reads one message into a zeroed structure. */
int ctl_receive(int fd, const struct schema *schema, void *message, struct error *err);

/* Moves a list out of a reply, unless `to` is NULL. */
static inline void ctl_take_list(struct list *to, struct list *from)
{
	if (!to)
		return;
	*to = *from;
	*from = (struct list){ 0 };
}
