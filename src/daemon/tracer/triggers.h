/*
 * Maps and triggers in the tracer, under the rules of tracer.h. Apps count on their own. For any
 * other action they leave a notice, which the tracer's owner takes and acts upon.
 */
#pragma once

#include "daemon/tracer.h"
#include "model/notification.h"

/* That an event has matched a trigger. */
struct notice {
	struct trigger *trigger;
	const struct hook *hook;
	struct bytes captured;
};

/* Returns whether to go on. It may run any command that does not remove a trigger. */
typedef bool (*notice_handler)(void *context, const struct notice *notice);

/* Hands over the notices that are there, each user's in order. Returns false if cut short. */
bool tracer_take_notices(struct tracer *tracer, notice_handler handle, void *context);
/* Fills a zeroed evaluation, for schema_release() even on failure. */
int notice_evaluate(const struct notice *notice, struct evaluation *evaluation, struct error *err);
/* Brings up to date how many of its notices were discarded. */
void tracer_read_trigger_stats(struct tracer *tracer, struct trigger *trigger);

/* Adds one to a shared counter. */
int tracer_increment(struct tracer *tracer, struct session *session, struct map_channel *channel,
		     const struct buffer *key, struct error *err);
/* Zeroes every counter of a session, and keeps the keys. */
int tracer_clear_maps(struct tracer *tracer, struct session *session, struct error *err);

/* Fills `buffer_use` and `buffer_size` from the fullest ring; false if there is none yet. */
bool tracer_read_usage(struct tracer *tracer, struct session *session,
		       const struct channel *channel, struct evaluation *evaluation);

/* Whether a trigger acts on a session: its owner's, or any for root and the daemon's user. */
bool trigger_may_reach(const struct trigger *trigger, const struct session *session);
