/*
 * Finds the daemon that a client is to talk to: root's for a member of the tracing group, if it
 * runs and lets the member in; otherwise the user's own.
 */
#pragma once

#include "base/error.h"

/* Chooses the tracing group, by name or number, for the whole process. Not for several threads. */
int ctl_set_tracing_group(const char *name, struct error *err);
/* The name that was chosen, or NULL. */
const char *ctl_tracing_group(void);
/* From now on this process never turns to root's daemon in place of its user's. */
void ctl_keep_to_own_daemon(void);

/* Returns a socket. It fails with ECONNREFUSED if no daemon runs. */
int ctl_connect(struct error *err);
