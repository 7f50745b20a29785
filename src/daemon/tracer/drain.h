/* Moves the records of a buffer's rings to their streams. It belongs to the consumer's thread. */
#pragma once

#include "daemon/tracer/rings.h"
#include "output/stored_buffer.h"
#include "output/stream_file.h"

struct drain {
	struct rings *rings;
	struct outlet *outlets; /* one for each ring */
	size_t outlet_count;
	struct file_ring *file_rings;	    /* one for each CPU */
	const struct stored_buffer *stored; /* or NULL */
	void *scratch;
	bool keeps_records; /* they stay in the rings, for snapshots or for a crash */
	bool is_paused;	    /* until drain_clear() */
	uint64_t recorded;
	struct losses cleared; /* what the rings had counted at the last drain_clear() */
	struct error error;    /* the first; its code is 0 while there is none */
};

/*
 * With no folder, records are thrown away; with one that has no output, they are kept. Release the
 * drain even after a failure.
 */
int drain_init(struct drain *drain, struct rings *rings, struct trace_folder *folder,
	       const struct channel *channel, uint32_t class_id, struct error *err);
/* It waits for the disk, if anything was written. */
void drain_release(struct drain *drain);

/* Creates the stream of each CPU. That of a lane waits for its first record. */
void drain_open_streams(struct drain *drain);
/* Writes at most one closed sub-buffer of each ring, and returns whether there was any. */
bool drain_step(struct drain *drain);
/* Writes all that had been committed or lost when it was called. */
void drain_flush(struct drain *drain);
/* After a flush, for each stream: see stream_file_send_beacon(). */
void drain_send_beacons(struct drain *drain, uint64_t time);
/* Has the rings' stored buffer follow the drain. Call it before the consumer has the drain. */
void drain_keep_bookmarks(struct drain *drain, const struct stored_buffer *stored);
/* Throws away what the rings hold, starts the statistics again, and ends a pause. */
void drain_clear(struct drain *drain);
/* Of a drain that keeps records: how many have been committed since the last clearing. */
uint64_t drain_count_kept(const struct drain *drain);
void drain_add_stats(const struct drain *drain, struct channel_stats *stats);
