/* Moves the records of a buffer's rings to their streams. It belongs to the consumer's thread. */
#pragma once

#include "daemon/tracer/rings.h"
#include "output/stream_file.h"

struct drain {
	struct rings *rings;
	struct outlet *outlets; /* one for each ring */
	size_t outlet_count;
	void *scratch;
	uint64_t recorded;
	struct error error; /* the first; its code is 0 while there is none */
};

/* With no folder, records are thrown away. Release the drain even after a failure. */
int drain_init(struct drain *drain, struct rings *rings, struct trace_folder *folder,
	       const char *channel, uint32_t class_id, struct error *err);
void drain_release(struct drain *drain);

/* Creates the stream of each CPU. That of a lane waits for its first record. */
void drain_open_streams(struct drain *drain);
/* Writes at most one closed sub-buffer of each ring, and returns whether there was any. */
bool drain_step(struct drain *drain);
/* Writes all that had been committed or lost when it was called. */
void drain_flush(struct drain *drain);
void drain_add_stats(const struct drain *drain, struct channel_stats *stats);
