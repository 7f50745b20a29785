/* What commands do to a session's trace as a whole. As in tracer.h, call them without the lock. */
#pragma once

#include "daemon/tracer.h"
#include "output/relay/relay.h"

/* The monotonic time since when the session's current chunk is recorded; 0 if it never ran in it.
 */
uint64_t tracer_chunk_time(struct tracer *tracer, const struct session *session);
/* Whether that chunk has reached its scheduled size. If not, on_notices() is called when it does.
 */
bool tracer_watch_chunk(struct tracer *tracer, const struct session *session);
/* Archives all that was fired before the call. Returns the archive's path, to free; or NULL. */
char *tracer_archive(struct tracer *tracer, const struct session *session, uint64_t id,
		     struct error *err);

/*
 * Writes a snapshot to the new folder `name` in `folder`, where it appears whole or not at all;
 * with no name, to `folder` itself. On success, release `result` with schema_release().
 */
int tracer_snapshot(struct tracer *tracer, const struct session *session, const char *folder,
		    const char *name, uint64_t max_size, struct snapshot *result,
		    struct error *err);

/* The relay that the session's trace goes to, or NULL. on_notices() is called with its news. */
struct relay *tracer_relay(struct tracer *tracer, const struct session *session);
/* These start to do for such a session what their names say. */
int tracer_connect(struct tracer *tracer, const struct session *session, struct error *err);
int tracer_archive_remotely(struct tracer *tracer, const struct session *session,
			    struct error *err);
/* Starts to send a snapshot, and fills all of `result` but its path. Returns a relay to drop. */
struct relay *tracer_send_snapshot(struct tracer *tracer, const struct session *session,
				   const char *url, const char *name, uint64_t max_size,
				   struct snapshot *result, struct error *err);

/* Empties the buffers, removes the current chunk, and starts the statistics again. */
int tracer_clear(struct tracer *tracer, struct session *session, struct error *err);
int tracer_regenerate_metadata(struct tracer *tracer, const struct session *session,
			       struct error *err);
