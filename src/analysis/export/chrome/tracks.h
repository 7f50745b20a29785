/*
 * The rows of the timeline: one for each thread, or for each CPU or stream when events do not name
 * their thread. Viewers know a row by its pid and tid alone, so only the threads of the first host
 * keep their own numbers; the rest get made-up ones, and the real ones in their names.
 */
#pragma once

#include <sys/queue.h>

#include "analysis/export/json.h"

enum track_kind {
	TRACK_PROCESS,
	TRACK_THREAD,
	TRACK_CPU,
	TRACK_STREAM
};

struct track_key {
	uint64_t kind; /* as wide as the rest: padding would be part of the key */
	const char *host;
	uint64_t process; /* 0 if unknown */
	uint64_t number;  /* of the thread, CPU or stream */
};

struct track {
	uint64_t pid, tid;
	LIST_HEAD(, span) stack; /* its open spans that still nest, the newest first */
	size_t open_spans;	 /* it is not forgotten while there are any */
	uint64_t woken_lock;	 /* its hold has ended, and its release is yet to come */
	uint64_t awaited_lock;	 /* it may sleep several times in one wait */

	struct track_key key;
	char name[32]; /* of the program, as last announced */
	TAILQ_ENTRY(track) by_use;
};

/* Where the events of a class say which track they are on. */
struct track_source {
	const char *host;
	struct ctf_place pid, tid, cpu, program;
	uint64_t trace_pid; /* of a trace that holds one process */
	const char *trace_program;
};

struct tracks {
	struct buffer *out;
	struct json_writer *writer;

	struct table by_key, hosts;
	TAILQ_HEAD(, track) by_use;
	const char *first_host;
	uint64_t made_up;
	struct buffer label;
};

/* New tracks and new names are announced in `out`, as records that follow a comma. */
void tracks_init(struct tracks *tracks, struct buffer *out, struct json_writer *writer);
int tracks_find_source(struct tracks *tracks, const struct ctf_event *event,
		       struct track_source *source, struct error *err);
/* Valid until the next call, or for as long as it has open spans. */
struct track *tracks_find(struct tracks *tracks, const struct track_source *source,
			  const struct ctf_event *event, struct error *err);
void tracks_release(struct tracks *tracks);
