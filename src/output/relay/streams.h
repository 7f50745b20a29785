/* The streams of a relay's session, on the sender's thread. */
#pragma once

#include "output/relay/state.h"

struct streams {
	struct relay *relay;
	/* Each trace comes before its streams. */
	TAILQ_HEAD(stream_list, relay_stream) list;
	uint64_t chunk;
	bool has_unpublished;
	bool has_unconfirmed; /* after the last review */
};

/* These work without a connection too. */
void streams_end(struct streams *streams, struct relay_stream *stream);
int streams_describe(struct streams *streams, const struct order *order, struct error *err);
/* The connection has gone, or never was: frees those that have ended. */
void streams_forget(struct streams *streams);

int streams_send_packet(struct streams *streams, const struct order *order, struct error *err);
int streams_note_beacon(struct streams *streams, const struct order *order, struct error *err);
/* Asks what is written; then sends the beacons, and closes the streams, that waited for that. */
int streams_review(struct streams *streams, struct error *err);

/*
 * Moves the streams to the current chunk, once all is confirmed. A trace that is `spared` stays,
 * until it is moved alone.
 */
int streams_move(struct streams *streams, const struct relay_stream *spared, struct error *err);
int streams_move_trace(struct streams *streams, struct relay_stream *trace, struct error *err);
/* Any that the relay has, or NULL. */
struct relay_stream *streams_find_trace(const struct streams *streams);
