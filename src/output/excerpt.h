/*
 * Writes out what buffers hold, without taking it from them: a snapshot, or what a crash left.
 * Each stream has no gap, and says how many older events it lacks.
 */
#pragma once

#include "output/trace_folder.h"
#include "ring/reader.h"

/* One buffer. Nothing may move its readers, or free any of this, while it is being written. */
struct excerpt_source {
	/* One of another store is copied, with the metadata that it has once the rings are read. */
	struct trace_folder *folder;
	const char *channel;
	uint32_t class_id;
	const struct ring_reader *readers; /* one for each ring */
	bool is_live;			   /* apps may be writing */
};

/* Keeps the newest events that fit `max_size`, unless it is 0. Fills all but the result's path. */
int excerpt_write(struct trace_store *store, const struct excerpt_source *sources, size_t count,
		  uint64_t max_size, struct snapshot *result, struct error *err);
