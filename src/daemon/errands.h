/*
 * Commands run one at a time, so none may wait for a relay. One that needs a relay's answer leaves
 * an errand instead: its client stays connected, and a chore finishes the command later.
 */
#pragma once

#include "daemon/commands.h"

/* Takes over a call that waits, and zeroes it. `client` is NULL if nobody wants the reply. */
int errands_add(struct call *call, struct client *client, struct error *err);
/* Finishes those that are due. Returns when to come back, as commands_do_chores() does. */
uint64_t errands_follow(struct daemon_state *state);
/* How many there are for the session or, if that is NULL, for the user. */
size_t errands_count(const struct daemon_state *state, const struct session *session, uid_t user);

void errands_forget_session(struct daemon_state *state, const struct session *session);
void errands_forget_clients(struct daemon_state *state);
/* At the daemon's end: waits for each relay as long as a client would have. */
void errands_finish(struct daemon_state *state);
