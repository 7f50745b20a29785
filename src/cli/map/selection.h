/* Which counters `show-maps` and `watch` are about. */
#pragma once

#include "analysis/maps/query.h"
#include "cli/session/options.h"
#include "model/session.h"

enum {
	SELECT_TYPE = OPTION_FIRST_OWN,
	SELECT_PER,
	SELECT_UID,
	SELECT_ALL_UIDS,
	SELECT_PID,
	SELECT_ALL_PIDS,
	SELECT_SHARED,
	SELECT_SYSTEM,
	SELECT_CPU,
	SELECT_PART,
	SELECT_KEY,
	SELECT_KEY_GLOB,
	SELECT_NON_ZERO,
	SELECTION_FIRST_OWN,
};

/* Rows for a command's table of options. */
/* clang-format off */
#define SELECTION_OPTIONS \
	{ OPTION_SESSION, "session", "SESSION", "Read SESSION, not the current session" }, \
	{ SELECT_PER, "per", "LEVEL", "Sum per `channel` (default), `owner`, or `cpu` (or `part`)" }, \
	{ OPTION_CHANNEL, "channel", "CHANNEL", "Select a map channel" }, \
	{ SELECT_TYPE, "type", "TYPE", "Select the `user` or the `kernel` map channels" }, \
	{ SELECT_UID, "uid", "USER", "Select the counters of a user, by id or name" }, \
	{ SELECT_ALL_UIDS, "all-uids", NULL, "Select those of every user" }, \
	{ SELECT_PID, "pid", "PID", "Select those of a process" }, \
	{ SELECT_ALL_PIDS, "all-pids", NULL, "Select those of every process" }, \
	{ SELECT_SHARED, "shared", NULL, "Select the shared ones" }, \
	{ SELECT_SYSTEM, "system", NULL, "Select those of the kernel" }, \
	{ SELECT_CPU, "cpu-id", "ID", "Select a CPU; shared counters have none, and stay" }, \
	{ SELECT_PART, "part-id", "ID", "The same as --cpu-id" }, \
	{ SELECT_KEY, "key", "KEY", "Select a key" }, \
	{ SELECT_KEY_GLOB, "key-glob", "PATTERN", "Select the keys that match; `*` is any text" }, \
	{ SELECT_NON_ZERO, "non-init-values", NULL, "Leave out the rows that are zero" }
/* clang-format on */

/* All zeros is everything. It refers to the texts of the arguments. */
struct selection {
	const char *session; /* NULL for the current one */
	struct list channels;
	bool skips[DOMAIN_KERNEL + 1];
	struct map_query query;
};

/* Release the selection even after a failure. */
int selection_read(const struct arguments *arguments, struct selection *selection,
		   struct error *err);
/*
 * Fills `maps` with the sorted struct map_contents of the channels that are selected. Returns their
 * session, for session_free(); or NULL.
 */
struct session *selection_fetch(const struct selection *selection, struct list *maps,
				struct error *err);
void selection_release(struct selection *selection);

/* Warns of whatever is missing from the counters of these maps of the session. */
void maps_warn(const struct session *session, const struct list *maps);
