/* The daemon's tracer, in this process and for one command. */
#pragma once

#include "cli/run/child.h"
#include "daemon/tracer.h"

struct recorder {
	struct session *session;
	struct child child;
	uint64_t snapshot_size; /* the most, for a session in snapshot mode; or 0 */
	bool probes_threads;

	/* What came of it, beside the statistics in the session. */
	bool met_tracepoints; /* some process had any, fired or not */
	uint64_t app_count;
	struct list class_names; /* of the processes that came to a tracepoint */
};

/* With `waits`, the command waits for the recorder as long as it takes. */
int recorder_run(struct recorder *recorder, char **command, bool waits, struct error *err);
void recorder_release(struct recorder *recorder);
