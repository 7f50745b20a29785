/* One stream of a trace on disk: its packets and their index, in one file or in a series. */
#pragma once

#include <limits.h>

#include "output/trace_folder.h"
#include "ring/reader.h"

/* Oldest first. */
TAILQ_HEAD(file_queue, kept_file);

/* The files of the streams of one CPU, which share its limit. All zeros is one with none. */
struct file_ring {
	struct file_queue files;
	uint64_t count;
};

struct stream_identity {
	const char *channel; /* it outlives the stream */
	uint32_t class_id;
	uint32_t instance;
	uint32_t cpu;
	uint64_t begin; /* before its first event */

	/* Both are NULL for a stream that is to have no limits. */
	const struct channel *settings;
	struct file_ring *ring;
};

struct stream_file {
	struct trace_folder *folder;
	const char *channel;
	const struct channel *settings;
	struct file_ring *ring;
	uint32_t class_id, instance;
	uint64_t file_limit; /* 0 for a single file */

	/* Its writer's. */
	uint64_t written;  /* bytes, in all of its files */
	uint64_t reported; /* losses */
	bool is_listed;	   /* in the store */

	/* Under the store's lock. */
	LIST_ENTRY(stream_file) in_store;
	struct retention *retention; /* NULL if no file is ever removed */
	struct kept_file *kept;	     /* its latest file there */
	int fd, index_fd;	     /* -1 while no file is open */
	uint64_t file_number;	     /* of the open file, or of the next */
	uint64_t file_packets, size; /* of the open file */
	uint64_t last_offset;
	uint64_t packet_count;
	uint64_t lost_before;	     /* what an earlier identity has reported */
	uint64_t lost_carried;	     /* what a live stream had reported when it was cleared */
	struct relay_stream *remote; /* with a relay, once there is a packet */
	uint64_t beacon;	     /* the time of the latest */
	uint64_t known_count;	     /* the store's streams, when it last told viewers of any */
	struct packet_header last;   /* the latest packet written, or what the first will be */
};

/* The `cpu` of a ring's stream. */
static inline uint32_t stream_cpu(const struct ring_geometry *geometry, uint32_t ring)
{
	return geometry->cpu_count ? geometry_cpu_of(geometry, ring) : PACKET_NO_CPU;
}

/* Touches no file, and never waits. */
void stream_file_init(struct stream_file *stream, struct trace_folder *folder,
		      const struct stream_identity *identity);

/* These five take the store's lock; the first only if the stream was ever written to. */
void stream_file_release(struct stream_file *stream);
/* Makes the trace exist. The functions below do so when they need to. */
int stream_file_open(struct stream_file *stream, struct error *err);
/* Appends one packet. On failure the stream still ends on a whole packet. */
int stream_file_append(struct stream_file *stream, const struct ring_run *run, struct error *err);
/* Has the stream say that `lost` events were lost in all, even on a full disk. */
int stream_file_report_loss(struct stream_file *stream, uint64_t lost, uint64_t time,
			    struct error *err);

/*
 * For live viewers: the stream has no more events before `time`. With 0 it only makes sure that the
 * relay has the stream. A beacon that cannot be sent is made up for by the next.
 * Viewers learn of new streams only as they read a packet, so a herald sends one when there are
 * any.
 */
void stream_file_send_beacon(struct stream_file *stream, uint64_t time, bool is_herald);

/* For its writer, once the store has been cleared. */
static inline void stream_file_reset_counts(struct stream_file *stream)
{
	stream->written = stream->reported = 0;
}

/* The rest is for the store and its retentions, with the lock. */

struct stream_name {
	char text[NAME_MAX + 1];
};

/* `number` is NULL for a stream in a single file. */
struct stream_name stream_file_name(const char *channel, uint32_t instance, const uint64_t *number);
/* Makes the trace readable in the current chunk, without adding a packet. */
int stream_file_describe(struct stream_file *stream, struct error *err);
/* The next packet goes to the next file. */
void stream_file_close(struct stream_file *stream);
/* What follows goes to another trace. */
void stream_file_begin_again(struct stream_file *stream);
/* Its files have been archived, or cleared. */
void stream_file_end_chunk(struct stream_file *stream, bool is_cleared);

static inline uint64_t index_offset(uint64_t packet)
{
	return sizeof(struct index_header) + packet * sizeof(struct index_entry);
}
