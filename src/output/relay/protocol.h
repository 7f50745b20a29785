/*
 * The commands of LTTng's relay protocol, versions 2.11 to 2.15; relays of 2.16 speak 2.15.
 * Numbers are big-endian and nothing is aligned. The relay answers in order, so the replies that
 * only say "done" are read later, many at once. After any failure the peer is of no more use.
 */
#pragma once

#include "base/buffer.h"
#include "ctf/write/packet.h"
#include "model/storage.h"
#include "output/relay/link.h"

/* How many replies may be due. They must fit in the sockets, or both sides would wait. */
#define PEER_MOST_DUE 256

struct peer {
	struct link link;
	uint32_t minor;
	bool allows_clear;
	struct buffer message;
	uint8_t due[PEER_MOST_DUE]; /* the commands whose "done" has not been read */
	size_t due_count;
};

struct peer_session {
	const char *name;
	const char *path; /* empty to let the relay choose */
	uint64_t created;
	uint32_t live_period_us;
	bool is_snapshot, is_ctf_2;
	bool is_named_by_date;
};

/* What the relay does with a chunk once its last stream has left it. */
enum chunk_fate {
	CHUNK_ARCHIVED,
	CHUNK_KEPT,
	CHUNK_DELETED
};

struct stream_position {
	uint64_t handle;
	uint64_t next_packet; /* by the numbers in the packets' headers */
};

/* Agrees on a version, and creates the session. */
int peer_greet(struct peer *peer, const struct peer_session *session, struct error *err);
/* Reads the replies that are due. */
int peer_catch_up(struct peer *peer, struct error *err);

/* Without a name, the relay gives one. */
int peer_create_chunk(struct peer *peer, uint64_t id, uint64_t date, const char *name,
		      struct error *err);
/* Gives the relay's word for where the chunk is, in the path of `place`. */
int peer_close_chunk(struct peer *peer, uint64_t id, uint64_t date, enum chunk_fate fate,
		     struct relay_url *place, struct error *err);
/* Returns 1 if the chunk has yet to meet its fate, 0 if it has, or -1. */
int peer_has_chunk(struct peer *peer, uint64_t id, struct error *err);
int peer_move_streams(struct peer *peer, const struct stream_position *positions, size_t count,
		      uint64_t chunk, struct error *err);

int peer_add_stream(struct peer *peer, const char *folder, const char *name,
		    const struct disk_limits *limits, uint64_t chunk, uint64_t *handle,
		    struct error *err);
/* Shows live viewers the streams that were added. */
int peer_publish_streams(struct peer *peer, struct error *err);
/* Packets are numbered from 0 in each stream; `count` of them were sent. */
int peer_close_stream(struct peer *peer, uint64_t handle, uint64_t count, struct error *err);

int peer_send_metadata(struct peer *peer, uint64_t handle, struct bytes text, struct error *err);
int peer_reset_metadata(struct peer *peer, uint64_t handle, struct error *err);
int peer_send_packet(struct peer *peer, uint64_t handle, uint64_t number, struct bytes packet,
		     struct error *err);
/* A header with no size is a beacon: the stream has nothing more before its end time. */
int peer_send_index(struct peer *peer, uint64_t handle, uint64_t number,
		    const struct packet_header *header, struct error *err);

/* Asks whether `count` packets are written. Catch up first, and ask at most PEER_MOST_DUE. */
int peer_ask_written(struct peer *peer, uint64_t handle, uint64_t count, struct error *err);
/* The answer to the oldest such question: 1 if they are, 0 if not yet, or -1. */
int peer_hear_written(struct peer *peer, struct error *err);
