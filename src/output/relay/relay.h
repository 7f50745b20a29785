/*
 * A session on an lttng-relayd.
 *
 *   consumers, commands ─→ queue ─→ sender's thread ─→ control and data connections
 *
 * Only that thread touches the network, so nothing here waits. The queue is bounded, and refuses
 * what does not fit. An event is in transit from when the queue takes it until the relay confirms
 * that it is written; if the connection fails first, it is lost.
 */
#pragma once

#include "base/buffer.h"
#include "ctf/write/packet.h"
#include "model/session.h"

struct relay;
struct relay_stream;

struct relay_setting {
	const char *url;
	const struct session *session;	/* read only during the call */
	const char *snapshot;		/* its name; or NULL for a trace that goes on */
	void (*on_news)(void *context); /* on the sender's thread, when the status has changed */
	void *context;
};

enum relay_state {
	RELAY_UNTRIED,
	RELAY_CONNECTING,
	RELAY_CONNECTED,
	RELAY_FAILED,
	RELAY_ENDED
};

struct relay_status {
	enum relay_state state;
	struct error error; /* of the latest failure, as ECOMM or ENOPROTOOPT */
	bool allows_clear;
	bool is_turning; /* a chunk is being archived or deleted */
	uint64_t turns_asked,
		turn_count; /* the numbers of the latest that was begun, and finished */
	uint64_t reached;   /* the latest mark */
	uint64_t progress;  /* when something last moved */
};

/* It connects with the rights of the calling thread. Returns NULL on failure. */
struct relay *relay_create(const struct relay_setting *setting, struct error *err);
struct relay *relay_share(struct relay *relay);
/* After the last, nothing more is heard of it. End it first. Accepts NULL. */
void relay_drop(struct relay *relay);

/*
 * Starts to connect, unless it is connected or trying. After a connection that had streams, this
 * begins a new trace beside the last. A snapshot is queued whole before it.
 */
int relay_connect(struct relay *relay, struct error *err);
/* Once every stream has ended: sends the rest, and hangs up. */
void relay_end(struct relay *relay);
/* Returns a mark that is reached when all before it is confirmed, or lost. */
uint64_t relay_mark(struct relay *relay);
/* Whether relay_turn() would succeed now. */
int relay_check_turn(struct relay *relay, bool deletes, struct error *err);
/* Begins a new chunk, and has the last one archived, or deleted. */
int relay_turn(struct relay *relay, bool deletes, struct error *err);

void relay_read_status(struct relay *relay, struct relay_status *status);
/* The URL of the archive or the snapshot that was finished last, once, to free; or NULL. */
char *relay_take_place(struct relay *relay);
/* Corrects the statistics of a channel, which count all that was queued as recorded. */
void relay_read_stats(struct relay *relay, uint32_t class_id, struct channel_stats *stats);
/* The same again, for the statistics that it corrected last. */
void relay_revise_stats(struct relay *relay, uint32_t class_id, struct channel_stats *stats);
/* Whether the queue is filling although the relay does take from it. */
bool relay_is_slow(struct relay *relay);
/* How long a command waits for a relay that makes no progress. */
uint64_t relay_patience_ns(const struct relay *relay);

/* These return NULL on failure. The relay learns of a stream with its first packet. */
struct relay_stream *relay_add_trace(struct relay *relay, const char *folder, struct error *err);
/* The channel is NULL in a snapshot. */
struct relay_stream *relay_add_stream(struct relay_stream *trace, const char *name,
				      uint32_t class_id, const struct channel *channel,
				      struct error *err);
/* A trace ends after its streams. Accepts NULL. */
void relay_end_stream(struct relay_stream *stream);

/* Adds to a trace's metadata, or replaces it. */
int relay_describe(struct relay_stream *trace, struct bytes text, bool replaces, struct error *err);
/* The header has its sizes. */
int relay_send(struct relay_stream *stream, const struct packet_header *header,
	       struct bytes records, uint64_t events, struct error *err);
/* Shows live viewers all streams so far, and that this one has no more before `time`, unless 0. */
int relay_send_beacon(struct relay_stream *stream, uint64_t time, struct error *err);
