/* The daemon's tracer, in this process and for one command or one running process. */
#pragma once

#include "cli/run/child.h"
#include "cli/run/process.h"
#include "daemon/tracer.h"
#include "kernel/threads.h"

/* Its events explain the others, and are not counted with them. */
#define OBJECTS_CHANNEL_NAME "objects"

struct recorder {
	struct session *session;
	const char *program; /* for messages */
	struct child child;
	struct process process;		/* in place of a command */
	uint64_t snapshot_size;		/* the most, for a session in snapshot mode; or 0 */
	bool preloads;			/* the thread probes */
	struct kernel_threads *threads; /* or those of the running process */
	bool uses_kernel;
	bool probes_files;    /* with breakpoints */
	struct list triggers; /* that feed the session's map channels, if it has those instead */

	/* What came of it, beside the statistics in the session. */
	bool met_tracepoints; /* some process had any, fired or not */
	uint64_t app_count;
	struct list class_names;       /* of the processes that came to a tracepoint */
	bool has_match;		       /* a rule took one of those classes */
	struct list warnings;	       /* texts */
	struct map_contents counts[2]; /* of each map channel */
	uint64_t counted;	       /* their sum, once they are printed */
};

/* With `waits`, the command waits for the recorder as long as it takes. */
int recorder_run(struct recorder *recorder, char **command, bool waits, struct error *err);
/* Over its channels. */
struct channel_stats recorder_stats(const struct recorder *recorder);
/* The rules of the first channel or of the triggers, in turn; then NULL. */
const struct event_rule *recorder_rule(const struct recorder *recorder, size_t index);
void recorder_release(struct recorder *recorder);
