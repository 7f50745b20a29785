/* New sessions, and the names and folders that they get by default. The rules of client.h hold. */
#pragma once

#include "model/session.h"

/*
 * Calls `attempt` with the date, then with the date and a number, for as long as it fails with
 * EAGAIN: things made in the same second get different names.
 */
int creation_try_stamps(int (*attempt)(const char *stamp, void *context, struct error *err),
			void *context, struct error *err);
/* HOME/lttng-traces/NAME-STAMP, to free; or NULL. */
char *creation_default_output(const char *name, const char *stamp, struct error *err);

/*
 * Creates the session. It gets a name if it has none and, with `needs_folder`, an output path;
 * both are then its own, to free.
 */
int ctl_create_with_defaults(struct session *session, bool needs_folder, struct error *err);
/*
 * Changes the paths that are not NULL, by loading the session again in place of itself. EALREADY
 * if it has ever been started.
 */
int ctl_set_session_paths(const char *name, const char *output, const char *shm, struct error *err);
