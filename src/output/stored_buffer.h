/*
 * A buffer in files that outlive apps and daemon, for `--shm-path`. The folder of each trace has
 *
 *   metadata        that of an excerpt, written before any app can use a class
 *   CHANNEL.rings   what apps map, as in ring/layout.h
 *   CHANNEL.state   a header, then a bookmark for each ring; only the daemon has it open
 *
 * Users keep these files, so a released version is read for ever. recovery.c pins its layout.
 */
#pragma once

#include "output/trace_folder.h"
#include "ring/reader.h"

#define STORED_MAGIC "SLGRINGS"
#define STORED_VERSION 1
#define STORED_RINGS_SUFFIX ".rings"
#define STORED_STATE_SUFFIX ".state"

/* Numbers are little-endian. */
struct stored_header {
	char magic[8];
	uint32_t version;
	uint32_t class_id;
	uint8_t uuid[CTF_UUID_SIZE];
	uint32_t cpu_count, lanes_per_cpu, subbuf_size, subbuf_count, overwrites;
	uint32_t zeros[3];
};

/* Where the events start that have been neither written to the trace nor cleared. */
struct stored_bookmark {
	uint32_t sequence, offset;
	uint64_t time;
	uint64_t records;
	uint64_t lost; /* of the ring's own counts, what has been accounted for */
	uint64_t zeros[4];
};

struct stored_buffer;

/*
 * Creates the files under `root`, with all their space, and gives the descriptor of the rings to
 * the caller. `channel` and the folder outlive the buffer.
 */
struct stored_buffer *stored_buffer_create(const char *root, struct trace_folder *folder,
					   const char *channel, uint32_t class_id,
					   const struct ring_geometry *geometry, int *rings_fd,
					   struct error *err);
/* Removes the files, and the trace's folder with its last buffer. Accepts NULL. */
void stored_buffer_destroy(struct stored_buffer *buffer);

/* Writes the metadata, if there is anything new in it. One thread at a time. */
int stored_buffer_describe(struct stored_buffer *buffer, struct error *err);
/* Notes how far a reader has come. `reported` is the count of losses that the trace has. */
void stored_buffer_bookmark(const struct stored_buffer *buffer, const struct ring_reader *reader,
			    uint64_t reported);

/* Refuses a `root` that holds the buffers of another session, or that cannot be created. */
int stored_buffers_check(const char *root, struct error *err);
/* Removes `root` once its buffers are destroyed, but no file that is left in it. */
void stored_buffers_prune(const char *root);
