/* The daemon's tracer, in this process and for one command. */
#pragma once

#include "cli/run/child.h"
#include "daemon/tracer.h"

struct recorder {
	struct session *session;
	struct child child;
	uint64_t snapshot_size; /* the most, for a session in snapshot mode; or 0 */
	bool probes_threads;
	struct list triggers; /* that feed the session's map channel, if it has one instead */

	/* What came of it, beside the statistics in the session. */
	bool met_tracepoints; /* some process had any, fired or not */
	uint64_t app_count;
	struct list class_names; /* of the processes that came to a tracepoint */
	bool has_match;		 /* a rule took one of those classes */
	struct list warnings;	 /* texts */
	struct map_contents counts;
	uint64_t counted; /* their sum, once they are printed */
};

/* With `waits`, the command waits for the recorder as long as it takes. */
int recorder_run(struct recorder *recorder, char **command, bool waits, struct error *err);
/* The rules of the channel or of the triggers, in turn; then NULL. */
const struct event_rule *recorder_rule(const struct recorder *recorder, size_t index);
void recorder_release(struct recorder *recorder);
