/* Snapshots of a session, and where they go. */
#pragma once

#include "daemon/commands.h"

/*
 * Takes a snapshot, for a command or a trigger. What `wish` leaves NULL or 0 is as in the session's
 * output, unless it has a path of its own. On success, release `result` with schema_release().
 */
int snapshots_take(struct daemon_state *state, struct session *session,
		   const struct snapshot_output *wish, struct snapshot *result, struct error *err);
/* For a new session in snapshot mode: turns its output path, if any, into its snapshot output. */
int snapshots_adopt_output(struct session *session, struct error *err);

int snapshots_record(struct call *call, struct error *err);
int snapshots_add_output(struct call *call, struct error *err);
int snapshots_remove_output(struct call *call, struct error *err);
