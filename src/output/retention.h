/*
 * Keeps the files of one channel within its limits, by removing those whose events are oldest.
 * A file belongs to two queues: the file ring of its CPU, which bounds their number, and the
 * channel's, which bounds their size and goes on when the streams and their process have ended.
 *
 * All of this is called with the store's lock.
 */
#pragma once

#include "output/loss_tally.h"
#include "output/stream_file.h"

struct retention {
	struct trace_store *store;
	const struct channel *channel;
	uint32_t class_id;

	struct file_queue files;
	uint64_t used; /* of the disk, by the files and the folders that they are in */
	struct loss_tally tally;
	uint64_t tally_written;
	uint64_t removed_events, removed_bytes;
};

/* A packet that is about to be written, or has just been. */
struct packet_facts {
	uint64_t size, end;
	uint64_t events;
	uint64_t losses; /* since the stream's previous packet */
};

struct retention *retention_find(const struct trace_store *store, uint32_t class_id);
/* Finds or creates. It is the store's. */
struct retention *retention_of(struct trace_store *store, const struct channel *channel,
			       uint32_t class_id, struct error *err);
void retention_free(void *retention);

/*
 * Removes files until the packet fits, in the stream's open file or else in a new one. The open
 * file may be one of them. Returns 1; or 0 if the packet is older than what would have to go, and
 * has been counted as removed instead; or -1.
 */
int retention_make_room(struct stream_file *stream, const struct packet_facts *packet,
			struct error *err);
/* The stream's file has a new packet, which `is_first` in it. */
int retention_add(struct stream_file *stream, const struct packet_facts *packet, bool is_first,
		  struct error *err);
/* The last packet of the stream's open file has been changed to report more losses. */
void retention_add_losses(struct stream_file *stream, uint64_t losses);
/* Puts on disk what was removed, if that has changed or if `always`. */
int retention_sync(struct retention *retention, bool always, struct error *err);

/* The stream ends, and with it the others of its file ring. */
void retention_leave(struct stream_file *stream);
/* The files are not ours any more. */
void retention_end_chunk(struct retention *retention, bool is_cleared);
