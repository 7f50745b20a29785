/* One channel of a session, for one owner: its rings, its streams and the ids of its events. */
#pragma once

#include "broker/broker.h"
#include "daemon/tracer/drain.h"
#include "daemon/tracer/legacy.h"

struct channel_buffer_setting {
	const struct channel *channel;
	uint32_t class_id;		   /* of its streams: the channel's place in the session */
	struct trace_folder *folder;	   /* NULL if records are thrown away */
	const char *shm_path;		   /* or NULL */
	struct kernel_rings *kernel_rings; /* of a kernel channel, which outlive the buffer */
	struct consumer *consumer;
	struct legacy *legacy; /* for the buffer of a process; else NULL */
	bool needs_pages;      /* the consumer is to fault them in */
	uint64_t plan_flags;   /* beyond those that the channel implies */
};

struct channel_buffer {
	struct channel_buffer_setting setting;
	struct rings rings;
	struct stored_buffer *stored; /* NULL without a path for it */

	/* Under the tracer's lock. */
	struct table event_ids; /* by the address of the class */
	uint32_t next_event_id;
	uint64_t dump_id; /* see state_dump_offer() */
	bool is_wanted;	  /* an app has come, or the kernel: the trace is to exist, even empty */

	/* The consumer's. */
	struct duty duty;
	struct drain drain;
	bool has_streams;
	uint64_t next_switch;
	bool is_unopened; /* it is in its store's count of those */
	uint64_t next_beacon;
};

struct ring_geometry channel_geometry(const struct channel *channel);
/* Whether a rule of the channel takes any of an app's classes, its filter aside. */
bool channel_wants(const struct channel *channel, const struct plan_question *question);

/* With the tracer's lock. None of these waits for memory, or for a disk but that of `shm_path`. */
struct channel_buffer *channel_buffer_create(const struct channel_buffer_setting *setting,
					     struct error *err);
void channel_buffer_set_open(struct channel_buffer *buffer, bool is_open);
/* For the buffer of a process that has ended, which is then to be retired. */
void channel_buffer_dismiss(struct channel_buffer *buffer);
int channel_buffer_draft(struct channel_buffer *buffer, const struct plan_question *question,
			 struct draft *draft, struct error *err);

/* On the consumer's thread. */
void channel_buffer_flush(struct channel_buffer *buffer);
/* Adds to `stats`, and fills `error` unless its code is set already. */
void channel_buffer_read_stats(struct channel_buffer *buffer, struct channel_stats *stats,
			       struct error *error);
/* Flushes the buffer of a process, leaves its statistics to the legacy, and frees it. */
void channel_buffer_retire(struct channel_buffer *buffer);

/* Without the lock: it waits for the consumer. */
void channel_buffer_destroy(struct channel_buffer *buffer);
