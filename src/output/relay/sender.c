/* The thread that carries out a relay's orders, one after the other. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>

#include "base/raw.h"
#include "output/relay/accounts.h"
#include "output/relay/streams.h"

/* While orders keep coming, the relay is asked what it has written this often. */
#define REVIEW_PERIOD_NS (100 * NS_PER_MS)
/* The pause before asking again doubles up to this. */
#define LONGEST_PAUSE_MS 64

struct sender {
	struct relay *relay;
	struct peer *peer;
	struct streams streams;
	uint64_t done; /* the serial of the latest order */
	uint64_t reviewed;
	int pause_ms;

	bool has_had_streams; /* on any connection */
	bool has_archives, chunk_has_events;
	uint64_t chunk_date;
	bool is_turning, turn_has_place; /* the previous chunk has yet to meet its fate */
	struct relay_url place;
};

static bool is_connected(const struct sender *sender)
{
	return sender->peer->link.control >= 0;
}

static void fail(struct sender *sender, const struct error *cause)
{
	struct relay *relay = sender->relay;

	link_close(&sender->peer->link);
	streams_forget(&sender->streams);
	sender->is_turning = false;
	pthread_mutex_lock(&relay->lock);
	accounts_write_off(relay);
	error_format(&relay->status.error, cause->code == ENOPROTOOPT ? ENOPROTOOPT : ECOMM,
		     "%s the relay at %.300s: %.600s",
		     relay->status.state == RELAY_CONNECTED ? "lost" : "cannot use",
		     relay_url_format(&relay->url).text, cause->message);
	relay->status.state = RELAY_FAILED;
	relay->status.is_turning = false;
	relay_announce(relay);
	pthread_mutex_unlock(&relay->lock);
}

/* The relay would write over the trace of an earlier connection, if this one had its name. */
static struct peer_session name_session(struct sender *sender, struct path *path)
{
	struct peer_session *session = &sender->relay->session, renamed;
	time_t date = MAX(time(NULL), (time_t)session->created + 1);
	char stamp[32];
	struct tm local;

	if (!sender->has_had_streams)
		return *session;
	session->created = (uint64_t)date;
	renamed = *session;
	renamed.is_named_by_date = false;
	strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", localtime_r(&date, &local));
	snprintf(path->text, sizeof(path->text), "%s-%s", sender->relay->url.path, stamp);
	if (session->path[0])
		renamed.path = path->text;
	return renamed;
}

static int open_session(struct sender *sender, struct error *err)
{
	struct relay *relay = sender->relay;
	struct path path;
	const struct peer_session session = name_session(sender, &path);

	sender->has_archives = sender->chunk_has_events = false;
	sender->chunk_date = (uint64_t)time(NULL);
	sender->place = relay->url;
	if (link_open(&sender->peer->link, &relay->url, err) ||
	    peer_greet(sender->peer, &session, err) ||
	    peer_create_chunk(sender->peer, sender->streams.chunk, sender->chunk_date,
			      relay->snapshot, err))
		return -1;
	pthread_mutex_lock(&relay->lock);
	relay->status.state = RELAY_CONNECTED;
	relay->status.allows_clear = sender->peer->allows_clear;
	pthread_mutex_unlock(&relay->lock);
	return 0;
}

static int next_pause(struct sender *sender)
{
	return sender->pause_ms = MIN(MAX(2 * sender->pause_ms, 1), LONGEST_PAUSE_MS);
}

static int finish_turn(struct sender *sender, struct error *err)
{
	struct relay *relay = sender->relay;
	char *place = NULL;

	if (sender->turn_has_place && !(place = strdup(relay_url_format(&sender->place).text)))
		return error_no_memory(err);
	sender->is_turning = false;
	pthread_mutex_lock(&relay->lock);
	if (place) {
		free(relay->place);
		relay->place = place;
	}
	relay->status.turn_count = relay->status.turns_asked;
	relay->status.is_turning = false;
	relay_announce(relay);
	pthread_mutex_unlock(&relay->lock);
	return 0;
}

/* The relay deals with a chunk once nothing there uses it, so no order waits for that. */
static int review(struct sender *sender, struct error *err)
{
	int remains;

	sender->reviewed = monotonic_ns();
	if (streams_review(&sender->streams, err) ||
	    (sender->streams.has_unconfirmed && link_check_progress(&sender->peer->link, err)))
		return -1;
	if (!sender->is_turning)
		return 0;
	remains = peer_has_chunk(sender->peer, sender->streams.chunk - 1, err);
	return remains ? MIN(remains, 0) : finish_turn(sender, err);
}

/* Returns once all that was sent is confirmed. */
static int settle(struct sender *sender, struct error *err)
{
	for (sender->pause_ms = 0; !review(sender, err);) {
		if (!sender->streams.has_unconfirmed)
			return 0;
		if (link_rest(&sender->peer->link, -1, next_pause(sender), err))
			break;
	}
	return -1;
}

/*
 * For a session's first archive, the relay answers with the session's folder. It names the archive
 * if it is asked again, so one trace keeps the chunk open until then.
 */
static int turn(struct sender *sender, enum chunk_fate fate, uint64_t date, struct error *err)
{
	struct streams *streams = &sender->streams;
	const uint64_t old = streams->chunk;
	struct relay_stream *spared;

	if (settle(sender, err))
		return -1;
	spared = fate == CHUNK_ARCHIVED && !sender->has_archives ? streams_find_trace(streams)
								 : NULL;
	/* The relay refuses a chunk that ends before it began. */
	date = sender->chunk_date = MAX(date, sender->chunk_date);
	if (peer_create_chunk(sender->peer, ++streams->chunk, date, NULL, err) ||
	    streams_move(streams, spared, err) ||
	    peer_close_chunk(sender->peer, old, date, fate, &sender->place, err))
		return -1;
	if (spared && (peer_close_chunk(sender->peer, old, date, fate, &sender->place, err) ||
		       streams_move_trace(streams, spared, err)))
		return -1;
	sender->is_turning = true;
	sender->turn_has_place = fate == CHUNK_ARCHIVED;
	sender->has_archives |= fate == CHUNK_ARCHIVED;
	sender->chunk_has_events = false;
	return 0;
}

static int close_session(struct sender *sender, struct error *err)
{
	enum chunk_fate fate = CHUNK_KEPT;

	if (sender->has_archives)
		fate = !sender->chunk_has_events && sender->peer->allows_clear ? CHUNK_DELETED
									       : CHUNK_ARCHIVED;
	if (settle(sender, err) ||
	    peer_close_chunk(sender->peer, sender->streams.chunk,
			     MAX((uint64_t)time(NULL), sender->chunk_date), fate, &sender->place,
			     err) ||
	    /* The relay acts on a chunk after it has answered, and before its next answer. */
	    peer_has_chunk(sender->peer, sender->streams.chunk, err) < 0)
		return -1;
	sender->turn_has_place = sender->relay->snapshot || fate == CHUNK_ARCHIVED;
	return finish_turn(sender, err);
}

static int carry_out(struct sender *sender, const struct order *order, struct error *err)
{
	switch (order->kind) {
	case ORDER_CONNECT:
		return open_session(sender, err);
	case ORDER_DESCRIBE:
	case ORDER_REDESCRIBE:
		return streams_describe(&sender->streams, order, err);
	case ORDER_END_STREAM:
		streams_end(&sender->streams, order->stream);
		return 0;
	default:
		break;
	}
	if (!is_connected(sender))
		return 0;
	switch (order->kind) {
	case ORDER_PACKET:
		sender->has_had_streams = true;
		sender->chunk_has_events |= order->number != 0;
		return streams_send_packet(&sender->streams, order, err);
	case ORDER_BEACON:
		return streams_note_beacon(&sender->streams, order, err);
	case ORDER_END:
		return close_session(sender, err);
	default:
		return turn(sender, order->kind == ORDER_DELETE ? CHUNK_DELETED : CHUNK_ARCHIVED,
			    order->number, err);
	}
}

/* Returns NULL if there is none; the bell then rings for the next. */
static struct order *take_order(struct relay *relay)
{
	struct order *order;

	pthread_mutex_lock(&relay->lock);
	order = STAILQ_FIRST(&relay->queue);
	if (relay->snapshot && relay->status.state == RELAY_UNTRIED && !relay->is_ending)
		order = NULL;
	if (order) {
		STAILQ_REMOVE_HEAD(&relay->queue, link);
		relay->queued_size -= sizeof(*order) + order->size;
	}
	relay->is_resting = !order;
	pthread_mutex_unlock(&relay->lock);
	return order;
}

static void honour_marks(struct sender *sender)
{
	struct relay *relay = sender->relay;
	struct error err;
	bool is_due;

	pthread_mutex_lock(&relay->lock);
	is_due = relay->wanted && relay->wanted <= sender->done;
	pthread_mutex_unlock(&relay->lock);
	if (!is_due)
		return;
	if (is_connected(sender) && settle(sender, &err))
		fail(sender, &err);
	pthread_mutex_lock(&relay->lock);
	relay->status.reached = sender->done;
	relay->wanted = relay->latest_mark > sender->done ? relay->latest_mark : 0;
	relay_announce(relay);
	pthread_mutex_unlock(&relay->lock);
}

static int rest(struct sender *sender, struct error *err)
{
	const struct streams *streams = &sender->streams;
	struct link *link = &sender->peer->link;
	eventfd_t rings;
	int result;

	if (!is_connected(sender))
		streams_forget(&sender->streams);
	else if (review(sender, err))
		return -1;
	result = link_rest(link, sender->relay->bell,
			   streams->has_unconfirmed || sender->is_turning ? next_pause(sender) : -1,
			   err);
	eventfd_read(sender->relay->bell, &rings);
	/* The relay owed nothing, so that time is not held against it. */
	if (!streams->has_unconfirmed)
		link_note_progress(link);
	return result;
}

static int work(struct sender *sender, struct order *order, struct error *err)
{
	const struct order copy = *order;
	int result = carry_out(sender, order, err);

	if (copy.kind != ORDER_END_STREAM)
		free(order);
	sender->done = copy.serial;
	sender->pause_ms = 0;
	if (result || !is_connected(sender))
		return result;
	if (copy.kind != ORDER_BEACON)
		link_note_progress(&sender->peer->link);
	return monotonic_ns() - sender->reviewed < REVIEW_PERIOD_NS ? 0 : review(sender, err);
}

void *sender_run(void *argument)
{
	struct relay *relay = argument;
	struct sender sender = { relay, &relay->peer, { relay }, .reviewed = monotonic_ns() };
	struct order *order;
	struct error err;

	pthread_setname_np(pthread_self(), "relay");
	rights_assume(relay->rights);
	TAILQ_INIT(&sender.streams.list);
	while ((order = take_order(relay)) != &relay->end) {
		if (order && work(&sender, order, &err))
			fail(&sender, &err);
		honour_marks(&sender);
		if (!order && rest(&sender, &err))
			fail(&sender, &err);
	}
	if (carry_out(&sender, order, &err))
		fail(&sender, &err);
	link_close(&relay->peer.link);
	streams_forget(&sender.streams);
	rights_assume(NULL);
	pthread_mutex_lock(&relay->lock);
	if (relay->status.state != RELAY_FAILED)
		relay->status.state = RELAY_ENDED;
	relay->status.reached = UINT64_MAX;
	relay_announce(relay);
	pthread_mutex_unlock(&relay->lock);
	relay_part(relay);
	return NULL;
}
