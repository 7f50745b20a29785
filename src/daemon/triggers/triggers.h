/*
 * The daemon's triggers. All of this runs where commands do, one thing at a time:
 *
 *   apps' notices ──┐                    ┌─> commands on sessions
 *   samples ────────┼─> firing ─> rate ──┼─> shared counters
 *   rotations ──────┘                    └─> listeners
 */
#pragma once

#include "base/table.h"
#include "model/notification.h"

struct call;
struct daemon_state;

/* All zeros is none. */
struct triggers {
	struct list all;      /* of struct trigger, the oldest first */
	struct table by_name; /* and owner */
	uint64_t next_number; /* for one that comes without a name */

	struct list watchers;  /* for the conditions on sessions */
	struct list rotations; /* that have yet to fire their triggers */
	struct list listeners;
	uint64_t next_listener;
};

/* NULL if the user has none of that name. */
struct trigger *triggers_find(const struct triggers *triggers, uint32_t owner, const char *name);

/* The handlers of requests. */
int triggers_add(struct call *call, struct error *err);
int triggers_remove(struct call *call, struct error *err);
int triggers_list(struct call *call, struct error *err);

/* Acts, for a bounded time, on all that is due. Returns when to come back, or UINT64_MAX. */
uint64_t triggers_run(struct daemon_state *state);
/*
 * For the next triggers_run(): a rotation of the session has started or, with the path of its
 * archive, has finished.
 */
void triggers_note_rotation(struct triggers *triggers, const struct session *session, uint64_t id,
			    const char *archive_path);
/* A session of the same name that comes later meets conditions anew. */
void triggers_forget_session(struct triggers *triggers, const struct session *session);
void triggers_destroy_all(struct daemon_state *state);
