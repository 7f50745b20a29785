/*
 * The packets of one stream, in order, from however many files: those of a file ring, of rotated
 * chunks, or of snapshots that overlap. Damage and losses are reported here and do not stop it,
 * so its functions fail only when memory runs out.
 */
#pragma once

#include "ctf/read/cursor.h"

/* How many refreshes something may fail to make sense for, in case its writer is not done. */
#define FOLLOW_PATIENCE 25

/* The folders that share a UID, read with the most complete of their metadata. */
struct trace {
	struct ctf_metadata *metadata;
	bool announced; /* its classes are in the reader's list */
};

/* What the streams of a reader have in common. */
struct stream_setup {
	struct ctf_source source;
	struct ctf_selection selection;
	struct ctf_progress progress;
	struct list tallies; /* the streams that count what file rings have removed */
	size_t read_size;
	unsigned spare_descriptors;
	uint64_t packet_count;
};

struct stream {
	struct ctf_stream public;
	struct stream_setup *setup;
	struct trace *trace;
	uint64_t class_id, id;
	/* From the first packet of each file. */
	bool timed;
	int64_t first_time, last_file_time;
	const struct ctf_file *last_file;

	int64_t time; /* of the record at the cursor */
	uint64_t packet_number;
	enum {
		BETWEEN_PACKETS,
		IN_PACKET,
		AWAITS_METADATA,
		PAST_SELECTION
	} state;
	struct cursor cursor;
	struct packet previous;
	struct counters counters;
	struct ctf_file *file;
	struct list queue; /* the other files that have packets left, the earliest last */
	bool queue_sorted;
};

void stream_release(struct stream *stream);
/* Adds a new stream to its setup's tallies, if it is one. */
int stream_note_tally(struct stream *stream, struct error *err);
/* Says that a file has packets to read. */
int stream_add_file(struct stream *stream, struct ctf_file *file, struct error *err);

/* Returns 1 after reading the header of the next selected record, 0 if there is none, or -1. */
int stream_advance(struct stream *stream, struct error *err);
/* Gives up the packet after the cursor failed with `err`. Returns 0, or -1 if that was fatal. */
int stream_recover(struct stream *stream, struct error *err);

/*
 * Reports a failure to read `path` as damage, unless following it may yet succeed.
 * Returns 1 if it did, 0 if not, or -1 if the failure is fatal.
 */
int stream_setup_report(const struct stream_setup *setup, const char *path, unsigned *attempts,
			struct error *err);
