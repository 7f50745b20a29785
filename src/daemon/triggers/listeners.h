/*
 * The clients that wait for notifications. Each keeps the connection on which it asked to listen,
 * and subscribes through ordinary requests. Nothing here waits for a client: what it has not read
 * is kept up to a limit, past which notifications are dropped and it is told how many.
 */
#pragma once

#include "daemon/commands.h"

#define MAX_LISTENERS 1024
#define LISTENER_MAX_BACKLOG (4U << 20)

/* The handlers of requests. */
int listeners_open(struct call *call, struct error *err);
int listeners_subscribe(struct call *call, struct error *err);
int listeners_unsubscribe(struct call *call, struct error *err);

/* For those that have subscribed to the trigger's condition, and are its owner or root. */
int listeners_notify(struct triggers *triggers, const struct trigger *trigger,
		     const struct evaluation *evaluation, struct error *err);
/* Sends what the clients will take. Returns when to try the rest, or UINT64_MAX. */
uint64_t listeners_flush(struct triggers *triggers);
void listeners_release(struct triggers *triggers);
