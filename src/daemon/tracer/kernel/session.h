/*
 * What a session has in the kernel. Its channels and maps share one set of probes, which are
 * attached only while it runs:
 *
 *   start   attach, to rings that are closed   open the rings    dump the state
 *   stop    count what was skipped             close the rings   wait for writers, detach
 *
 * So all of its events begin and end at one moment.
 */
#pragma once

#include "base/list.h"
#include "kernel/engine.h"

struct recording;
struct tracer;

/* All zeros is a session with nothing there. */
struct kernel_session {
	struct kernel_probes *probes;
	struct list channels; /* of struct kernel_channel */
	bool has_dump;	      /* some target is fired by hand */

	struct kernel_scope *scope;
	struct buffer roots; /* each pid_t that was put in the scope */
	pid_t probed_process;
};

/*
 * Checks the session against the kernel and, if it is active, attaches what it asks for. After a
 * failure, the change is to be undone and this called again.
 */
int kernel_session_prepare(struct tracer *tracer, struct recording *recording, struct error *err);
/* After a change of the triggers. */
int kernel_session_follow_triggers(struct tracer *tracer, struct recording *recording,
				   struct error *err);
int kernel_session_dump_state(const struct recording *recording, struct error *err);
/* Brings its losses up to date. */
void kernel_session_collect_misses(const struct kernel_session *session);
/* Sets `skipped` in the statistics of its channels. */
void kernel_session_read_skipped(const struct recording *recording);
void kernel_session_forget_skipped(const struct kernel_session *session);
/* With its rings closed. */
void kernel_session_detach(const struct tracer *tracer, struct kernel_session *session);
/* After its buffers. */
void kernel_session_release(struct kernel_session *session);
