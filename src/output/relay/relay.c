/* The side of a relay that faces the daemon: its queue. */
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "base/atomic.h"
#include "base/background.h"
#include "base/hash.h"
#include "base/raw.h"
#include "base/units.h"
#include "output/relay/accounts.h"

/* Besides this, the queue has room for the ring of each stream, which a flush brings at once. */
#define QUEUE_SIZE (32 << 20)
/* Kept for what has no events: metadata, beacons, and the packets that report losses. */
#define RESERVE_SIZE (4 << 20)
#define DEFAULT_TIMEOUT_MS 60000
#define PATIENCE_NS (5 * NS_PER_S)
/* A relay that has taken nothing for this long is not slow, but stopped. */
#define STALL_NS NS_PER_S
/* Relays divide by the number of files, and keep a table of them, so "no limit" must be one. */
#define MOST_FILES 65536

static uint64_t timeout_ns(void)
{
	const char *text = getenv("LTTNG_NETWORK_SOCKET_TIMEOUT");
	struct error ignored;
	uint64_t ms;

	if (!text || parse_count(text, &ms, &ignored) || !ms)
		ms = DEFAULT_TIMEOUT_MS;
	return MIN(ms, UINT32_MAX) * NS_PER_MS;
}

static void destroy(struct relay *relay)
{
	if (relay->bell >= 0)
		close(relay->bell);
	list_release(&relay->accounts, free);
	buffer_release(&relay->peer.message);
	rights_drop(relay->rights);
	free(relay->place);
	free(relay->snapshot);
	free(relay->name);
	free(relay);
}

static int start_sender(struct relay *relay, struct error *err)
{
	struct rights *before = rights_assume(NULL);
	pthread_t thread;
	int result = 0;

	if (background_start(&thread, sender_run, relay))
		result = error_errno(err, "cannot start a thread for the relay");
	else /* Nobody may have to wait for it: it can be looking up a name. */
		pthread_detach(thread);
	rights_assume(before);
	return result;
}

/*
 * The relay names a folder by the session and its second, and writes over one that exists. So a
 * name that comes back sooner gets a later date. Only commands create relays.
 */
static uint64_t unique_date(const struct session *session)
{
	static uint64_t latest[256];
	uint64_t *date = &latest[hash_bytes(HASH_START, (struct bytes){ session->name,
									strlen(session->name) }) %
				 ARRAY_SIZE(latest)];

	return *date = MAX(*date + 1, (uint64_t)session->created);
}

static int set_up(struct relay *relay, const struct relay_setting *setting, struct error *err)
{
	const struct session *session = setting->session;
	const uint64_t date = setting->snapshot ? (uint64_t)session->created : unique_date(session);

	if (relay->bell < 0)
		return error_errno(err, "cannot make a queue for the relay");
	if (!(relay->name = strdup(session->name)) ||
	    (setting->snapshot && !(relay->snapshot = strdup(setting->snapshot))))
		return error_no_memory(err);
	relay->session = (struct peer_session){
		.name = relay->name,
		.path = relay->url.path,
		.created = date,
		.live_period_us = (uint32_t)session->live_timer_us,
		.is_snapshot = setting->snapshot,
		.is_ctf_2 = session->trace_format == TRACE_CTF_2,
		.is_named_by_date = date == (uint64_t)session->created &&
				    !strncmp(session->name, "auto-", 5) &&
				    strspn(session->name + 5, "0123456789-") >= 15,
	};
	return relay_url_parse(setting->url, NULL, &relay->url, err) ?: start_sender(relay, err);
}

struct relay *relay_create(const struct relay_setting *setting, struct error *err)
{
	struct relay *relay = malloc(sizeof(*relay));

	if (!relay) {
		error_no_memory(err);
		return NULL;
	}
	*relay = (struct relay){
		.rights = rights_share(rights_of_thread()),
		.bell = eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC),
		.peer.link = { -1, -1, timeout_ns() },
		.lock = PTHREAD_MUTEX_INITIALIZER,
		.users = 1,
		.has_sender = true,
		.on_news = setting->on_news,
		.context = setting->context,
		.queue = STAILQ_HEAD_INITIALIZER(relay->queue),
		.end = { ORDER_END },
	};
	if (!set_up(relay, setting, err))
		return relay;
	destroy(relay);
	return NULL;
}

struct relay *relay_share(struct relay *relay)
{
	pthread_mutex_lock(&relay->lock);
	relay->users++;
	pthread_mutex_unlock(&relay->lock);
	return relay;
}

static void unlock_and_collect(struct relay *relay)
{
	const bool is_unused = !relay->users && !relay->has_sender;

	pthread_mutex_unlock(&relay->lock);
	if (is_unused)
		destroy(relay);
}

void relay_drop(struct relay *relay)
{
	if (!relay)
		return;
	pthread_mutex_lock(&relay->lock);
	if (!--relay->users)
		relay->on_news = NULL;
	unlock_and_collect(relay);
}

void relay_part(struct relay *relay)
{
	pthread_mutex_lock(&relay->lock);
	relay->has_sender = false;
	unlock_and_collect(relay);
}

/* These two are called with the lock. */
static void wake(struct relay *relay)
{
	if (relay->is_resting)
		eventfd_write(relay->bell, 1);
	relay->is_resting = false;
}

static void enqueue(struct relay *relay, struct order *order)
{
	order->epoch = relay->epoch;
	order->serial = ++relay->serial;
	relay->queued_size += sizeof(*order) + order->size;
	STAILQ_INSERT_TAIL(&relay->queue, order, link);
	wake(relay);
}

static struct order *order_create(struct order model, struct error *err)
{
	struct order *order = malloc(sizeof(*order) + model.size);

	if (order)
		*order = model;
	else
		error_no_memory(err);
	return order;
}

int relay_connect(struct relay *relay, struct error *err)
{
	struct order *order = order_create((struct order){ ORDER_CONNECT }, err);

	if (!order)
		return -1;
	pthread_mutex_lock(&relay->lock);
	if (relay->status.state == RELAY_UNTRIED || relay->status.state == RELAY_FAILED) {
		relay->status.state = RELAY_CONNECTING;
		enqueue(relay, order);
		if (relay->snapshot) {
			STAILQ_REMOVE(&relay->queue, order, order, link);
			STAILQ_INSERT_HEAD(&relay->queue, order, link);
			order->serial = 0;
			relay->serial--;
		}
		order = NULL;
	}
	pthread_mutex_unlock(&relay->lock);
	free(order);
	return 0;
}

void relay_end(struct relay *relay)
{
	pthread_mutex_lock(&relay->lock);
	if (!relay->is_ending)
		enqueue(relay, &relay->end);
	relay->is_ending = true;
	pthread_mutex_unlock(&relay->lock);
}

uint64_t relay_mark(struct relay *relay)
{
	uint64_t mark;

	pthread_mutex_lock(&relay->lock);
	mark = relay->latest_mark = relay->serial;
	if (!relay->wanted && mark > relay->status.reached)
		relay->wanted = mark;
	wake(relay);
	pthread_mutex_unlock(&relay->lock);
	return mark;
}

static int check_can_turn(const struct relay *relay, bool deletes, struct error *err)
{
	const struct relay_status *status = &relay->status;

	if (status->state == RELAY_FAILED)
		return error_set(err, status->error.code, "%s", status->error.message);
	if (status->is_turning)
		return error_set(err, EINPROGRESS,
				 "the relay has not finished the last rotation or clearing");
	if (deletes && status->state != RELAY_CONNECTED)
		return error_set(err, ECOMM, "the relay has not answered yet");
	if (deletes && !status->allows_clear)
		return error_set(err, ENOTSUP,
				 "the relay does not allow it\n"
				 "It must be 2.12 or later, and run without `--disallow-clear`.");
	return 0;
}

int relay_check_turn(struct relay *relay, bool deletes, struct error *err)
{
	int result;

	pthread_mutex_lock(&relay->lock);
	result = check_can_turn(relay, deletes, err);
	pthread_mutex_unlock(&relay->lock);
	return result;
}

int relay_turn(struct relay *relay, bool deletes, struct error *err)
{
	struct order *order = order_create(
		(struct order){ deletes ? ORDER_DELETE : ORDER_ARCHIVE, .number = time(NULL) },
		err);
	int result;

	if (!order)
		return -1;
	pthread_mutex_lock(&relay->lock);
	result = check_can_turn(relay, deletes, err);
	if (!result && deletes)
		accounts_clear(relay);
	if (!result) {
		relay->status.turns_asked++;
		relay->status.is_turning = true;
		enqueue(relay, order);
	}
	pthread_mutex_unlock(&relay->lock);
	if (result)
		free(order);
	return result;
}

void relay_read_status(struct relay *relay, struct relay_status *status)
{
	pthread_mutex_lock(&relay->lock);
	*status = relay->status;
	pthread_mutex_unlock(&relay->lock);
	status->progress = load_relaxed(&relay->peer.link.progress);
}

char *relay_take_place(struct relay *relay)
{
	char *place;

	pthread_mutex_lock(&relay->lock);
	place = relay->place;
	relay->place = NULL;
	pthread_mutex_unlock(&relay->lock);
	return place;
}

bool relay_is_slow(struct relay *relay)
{
	const uint64_t progress = load_relaxed(&relay->peer.link.progress);
	bool is_filling;

	pthread_mutex_lock(&relay->lock);
	is_filling = relay->queued_size > QUEUE_SIZE / 2;
	pthread_mutex_unlock(&relay->lock);
	return is_filling && monotonic_ns() - progress < STALL_NS;
}

uint64_t relay_patience_ns(const struct relay *relay)
{
	return MIN(relay->peer.link.timeout_ns * 2, PATIENCE_NS);
}

static struct relay_stream *stream_create(struct relay_stream model, const char *name,
					  struct error *err)
{
	struct relay_stream *stream = malloc(sizeof(*stream));

	if (stream && (model.name = strdup(name))) {
		*stream = model;
		stream->end = (struct order){ ORDER_END_STREAM, stream };
		return stream;
	}
	free(stream);
	error_no_memory(err);
	return NULL;
}

struct relay_stream *relay_add_trace(struct relay *relay, const char *folder, struct error *err)
{
	return stream_create((struct relay_stream){ relay }, folder, err);
}

struct relay_stream *relay_add_stream(struct relay_stream *trace, const char *name,
				      uint32_t class_id, const struct channel *channel,
				      struct error *err)
{
	struct relay_stream model = { trace->relay, trace, .class_id = class_id }, *stream = NULL;
	struct relay *relay = trace->relay;

	if (channel) {
		model.limits = channel->limits;
		model.allowance = channel->subbuf_size * channel->subbuf_count;
	}
	if (model.limits.file_size && !model.limits.file_count)
		model.limits.file_count = MOST_FILES;
	pthread_mutex_lock(&relay->lock);
	if (!accounts_open(relay, class_id, err) && (stream = stream_create(model, name, err)))
		relay->allowance += stream->allowance;
	pthread_mutex_unlock(&relay->lock);
	return stream;
}

void relay_end_stream(struct relay_stream *stream)
{
	struct relay *relay = stream ? stream->relay : NULL;

	if (!stream)
		return;
	pthread_mutex_lock(&relay->lock);
	relay->allowance -= stream->allowance;
	enqueue(relay, &stream->end);
	pthread_mutex_unlock(&relay->lock);
}

/* With the lock. */
static int check_takes(const struct relay *relay, const struct order *order, struct error *err)
{
	const bool has_events = order->kind == ORDER_PACKET && order->number;
	const size_t limit = QUEUE_SIZE + relay->allowance + (has_events ? 0 : RESERVE_SIZE);

	if (relay->status.state == RELAY_FAILED)
		return error_set(err, relay->status.error.code, "%s", relay->status.error.message);
	if (relay->snapshot || relay->queued_size < limit)
		return 0;
	return error_set(err, ENOBUFS, "the relay on %s did not keep up", relay->url.host);
}

static int submit(struct order model, struct bytes head, struct bytes tail, struct error *err)
{
	struct relay *relay = model.stream->relay;
	struct order *order;
	int result;

	/* What is refused is not copied first. */
	pthread_mutex_lock(&relay->lock);
	result = check_takes(relay, &model, err);
	pthread_mutex_unlock(&relay->lock);
	model.size = head.size + tail.size;
	if (result || !(order = order_create(model, err)))
		return -1;
	if (head.size)
		memcpy(order + 1, head.data, head.size);
	if (tail.size)
		memcpy((char *)(order + 1) + head.size, tail.data, tail.size);

	pthread_mutex_lock(&relay->lock);
	result = check_takes(relay, order, err);
	if (!result && order->kind == ORDER_PACKET) {
		struct account *account = relay->accounts.items[order->stream->class_id];

		account->in_transit.events += order->number;
		account->in_transit.bytes += order->size;
	}
	if (!result)
		enqueue(relay, order);
	pthread_mutex_unlock(&relay->lock);
	if (result)
		free(order);
	return result;
}

int relay_describe(struct relay_stream *trace, struct bytes text, bool replaces, struct error *err)
{
	return submit((struct order){ replaces ? ORDER_REDESCRIBE : ORDER_DESCRIBE, trace }, text,
		      (struct bytes){ 0 }, err);
}

int relay_send(struct relay_stream *stream, const struct packet_header *header,
	       struct bytes records, uint64_t events, struct error *err)
{
	return submit((struct order){ ORDER_PACKET, stream, events },
		      (struct bytes){ header, packet_header_size(header) }, records, err);
}

int relay_send_beacon(struct relay_stream *stream, uint64_t time, struct error *err)
{
	return submit((struct order){ ORDER_BEACON, stream, time }, (struct bytes){ 0 },
		      (struct bytes){ 0 }, err);
}
