/*
 * The tracer makes sessions real: it answers apps, owns buffers and writes traces. The daemon
 * puts a command server in front of it; `sillage record` drives it directly.
 *
 * Apps are served on the loop's thread, and must never wait for a disk. So commands run on
 * another thread, one at a time: a command may read its sessions freely, changes them only
 * between tracer_lock() and tracer_unlock(), and calls the other functions without the lock.
 */
#pragma once

#include <uv.h>

#include "base/rights.h"
#include "model/trigger.h"

struct tracer;

struct tracer_options {
	const char *folder; /* the caller's own, where the socket for apps goes */
	/* For one command: no board is written, and writers wait without having to allow it. */
	bool is_recorder;
	bool spawn_consumers;
	bool forbids_kernel;
	/* On the loop's thread, when tracer_take_notices() may find some. May be NULL. */
	void (*on_notices)(void *context);
	void *context;
};

struct tracer *tracer_create(uv_loop_t *loop, const struct tracer_options *options,
			     struct error *err);
/* On the loop's thread, once every session is removed. The loop must run again to finish. */
void tracer_destroy(struct tracer *tracer);

void tracer_lock(struct tracer *tracer);
void tracer_unlock(struct tracer *tracer);

/*
 * The session stays the caller's, and like its channels must not move until it is removed. Its
 * files are written with the rights that the calling thread has now.
 */
int tracer_add_session(struct tracer *tracer, struct session *session, struct error *err);
struct rights *tracer_rights(const struct tracer *tracer, const struct session *session);
/*
 * Puts a changed session into effect: when this returns, apps follow it, and a session that is
 * not active is all on disk. On failure, undo the change and call it again.
 */
int tracer_apply(struct tracer *tracer, struct session *session, struct error *err);
/* Dumps the kernel's state for the session, and has each app dump its own at its next tracepoint.
 */
int tracer_dump_state(struct tracer *tracer, const struct session *session, struct error *err);
/* Brings up to date the statistics of the session and its channels. */
void tracer_read_stats(struct tracer *tracer, struct session *session);
/* Ends the trace, leaves the final statistics in the session, and forgets it. */
void tracer_remove_session(struct tracer *tracer, struct session *session);

/*
 * Puts all of the triggers into effect, or none. They are valid and have owners; they stay the
 * caller's, and must not move until they are removed, which they must be before the tracer ends.
 */
int tracer_add_triggers(struct tracer *tracer, const struct list *triggers, struct error *err);
/* In the order in which they were added. */
void tracer_remove_triggers(struct tracer *tracer, const struct list *triggers);
/* Fills zeroed contents, for schema_release() even on failure, from a session that is added. */
int tracer_read_map(struct tracer *tracer, struct session *session, struct map_channel *channel,
		    const struct map_extent *extent, struct map_contents *contents,
		    struct error *err);

/* On the loop's thread. Takes the requests that are waiting, as the loop would. */
void tracer_serve_apps(struct tracer *tracer);
/* On the loop's thread: how many apps have ever asked for a plan, and the classes they had. */
uint64_t tracer_app_count(const struct tracer *tracer);
const struct list *tracer_classes(const struct tracer *tracer);
