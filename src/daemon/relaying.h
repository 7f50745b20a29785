/* The steps that commands take for a session whose trace goes to a relay; see errands.h. */
#pragma once

#include "daemon/commands.h"

/* Has a client's call wait until the relay has confirmed all so far. Returns whether it does. */
bool relaying_await(struct call *call, int (*resume)(struct call *call, struct error *err));
/* The same for a connection. Returns 1 if the call waits, 0 if it can go on, or -1. */
int relaying_await_connection(struct call *call,
			      int (*resume)(struct call *call, struct error *err),
			      struct error *err);
/* After that wait. */
int relaying_check_connection(struct call *call, struct error *err);

/* After a command that may have had the relay archive or delete a chunk. */
int relaying_await_rotation(struct call *call, struct error *err);
int relaying_await_clearing(struct call *call, struct error *err);
/* Before the call's session is removed, and moved to its reply. */
void relaying_await_end(struct call *call);
/* Takes over the relay of a snapshot, which is described in the call's reply. */
void relaying_await_snapshot(struct call *call, struct relay *relay);
