/* Snapshots of a session, and where they go. */
#pragma once

#include "daemon/commands.h"

/* For a new session in snapshot mode: turns its output path, if any, into its snapshot output. */
int snapshots_adopt_output(struct session *session, struct error *err);

/* What the request leaves NULL or 0 is as in the session's output, unless it has a path. */
int snapshots_record(struct call *call, struct error *err);
int snapshots_add_output(struct call *call, struct error *err);
int snapshots_remove_output(struct call *call, struct error *err);
