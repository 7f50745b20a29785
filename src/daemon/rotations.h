/* Archiving a session's trace chunk by chunk, on demand or on schedule. */
#pragma once

#include "daemon/commands.h"

/*
 * Archives the current chunk, for a command, a schedule or a trigger, and leaves the outcome in
 * the session's `last_archive`. Triggers hear of its start and of its end.
 */
int rotations_rotate(struct daemon_state *state, struct session *session, struct error *err);
/* For a session that ends: stops it and archives the rest, if it has been rotated before. */
void rotations_conclude(struct daemon_state *state, struct session *session);
/* Rotates the sessions whose time or size has come. Returns when to call again, or UINT64_MAX. */
uint64_t rotations_follow_schedules(struct daemon_state *state);

/* Takes note of an archive that the session's relay has finished, if there is one. */
void rotations_collect(struct daemon_state *state, struct session *session);
int rotations_request(struct call *call, struct error *err);
int rotations_add_schedules(struct call *call, struct error *err);
int rotations_remove_schedules(struct call *call, struct error *err);
