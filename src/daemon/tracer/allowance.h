/*
 * How much of the machine buffers may take. Pages that cannot be had are not an error from the
 * kernel: it kills a process to find them. They are the daemon's, too, so no limit of a user's
 * own applies to them.
 */
#pragma once

#include "daemon/tracer/recording.h"

/* Whether the session's channels fit, beside `all` recordings. It sets the recording's limit. */
int allowance_check_session(struct recording *recording, const struct list *all, struct error *err);
/* Whether one more process may have a buffer of its own, at no cost to other users. */
bool allowance_has_room(const struct recording *recording, const struct user *user,
			const struct app *app, const struct channel *channel);
