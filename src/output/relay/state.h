/* A relay, as its queue and its sender share it. */
#pragma once

#include <pthread.h>
#include <sys/queue.h>

#include "base/rights.h"
#include "output/relay/protocol.h"
#include "output/relay/relay.h"

enum order_kind {
	ORDER_CONNECT,
	ORDER_PACKET,
	ORDER_BEACON,
	ORDER_DESCRIBE,
	ORDER_REDESCRIBE,
	ORDER_END_STREAM,
	ORDER_ARCHIVE,
	ORDER_DELETE,
	ORDER_END
};

struct amount {
	uint64_t events, bytes;
};

/* Its content follows it in memory. */
struct order {
	enum order_kind kind;
	struct relay_stream *stream;
	uint64_t number; /* the events of a packet, the time of a beacon, or the date of a chunk */
	size_t size;
	uint64_t epoch, serial;
	STAILQ_ENTRY(order) link;
};

/* The relay's files of a stream, followed to know what their ring has overwritten. */
struct file_tally {
	struct buffer files; /* of struct amount */
	uint64_t current;
};

struct relay_stream {
	struct relay *relay;
	struct relay_stream *trace; /* NULL if this is one: its stream is the metadata */
	char *name;		    /* of a stream's file, or of a trace's folder */
	uint32_t class_id;
	struct disk_limits limits;
	size_t allowance; /* what it adds to the size of the queue */
	struct order end;

	/* The sender's. */
	TAILQ_ENTRY(relay_stream) link;
	bool is_listed, is_added, is_ended;
	uint64_t handle;
	uint64_t sent, confirmed; /* packets */
	uint64_t next_packet;	  /* by the numbers in their headers */
	uint64_t beacon;	  /* to send once all is confirmed; or 0 */
	uint64_t epoch;
	struct amount unconfirmed;
	struct file_tally tally;
	size_t stream_count; /* of a trace: those that are listed */
	struct buffer text;  /* of a trace: every chunk needs all of it */
	size_t text_sent;
};

struct relay {
	struct relay_url url;
	char *name, *snapshot;
	struct peer_session session;
	struct rights *rights;
	int bell;	  /* an eventfd */
	struct peer peer; /* the sender's */

	pthread_mutex_t lock; /* over all that follows; never held during a wait */
	unsigned users;
	bool has_sender, is_resting, is_ending;
	void (*on_news)(void *context);
	void *context;
	STAILQ_HEAD(, order) queue;
	size_t queued_size, allowance;
	uint64_t serial; /* of the latest order */
	uint64_t wanted; /* the earliest mark that is not reached; or 0 */
	uint64_t latest_mark;
	struct order end;
	struct relay_status status;
	char *place;
	struct list accounts; /* by class */
	uint64_t epoch;	      /* of the accounts: older orders are no longer in them */
};

static inline struct bytes order_content(const struct order *order)
{
	return (struct bytes){ order + 1, order->size };
}

/* With the lock. */
static inline void relay_announce(const struct relay *relay)
{
	if (relay->on_news)
		relay->on_news(relay->context);
}

/* The sender's thread. It returns after ORDER_END. */
void *sender_run(void *relay);
/* For the sender, at its end. */
void relay_part(struct relay *relay);
