/* What the pthread:* events of a trace say about locks, whichever probe said it. */
#pragma once

#include "ctf/read/reader.h"
#include "event/lock_how.h"

#define LOCK_EVENT_PREFIX "pthread:"

enum lock_kind {
	LOCK_UNKNOWN, /* the event suits several */
	LOCK_MUTEX,
	LOCK_RWLOCK,
	LOCK_COND
};

enum lock_action {
	LOCK_NOTHING,
	LOCK_INIT,
	LOCK_DESTROY,
	LOCK_ENTER,
	LOCK_WAIT,
	LOCK_ACQUIRE,
	LOCK_FAIL,
	LOCK_WAKE,
	LOCK_RELEASE,
	LOCK_STACK,
	LOCK_COND_WAIT,
	LOCK_COND_RETURN,
	LOCK_COND_SIGNAL,
	LOCK_THREAD_START,
	LOCK_BLOCKED, /* told by the recorder, of the thread in its field `vtid` */
	LOCK_ACTION_COUNT
};

/* What is the same for all the events of a class. */
struct lock_probe {
	enum lock_action action;
	enum lock_kind kind;
	bool reads;
	struct ctf_place address, caller, result, how, frames, owner;
};

/* Its action is LOCK_NOTHING for any other class. */
struct lock_probe lock_probe_of(const struct ctf_event_class *class);

/*
 * Appends the names, with commas, of the probes that begin or end a wait or a hold and that are
 * not among `classes`, of struct ctf_event_class.
 */
void lock_probes_append_missing(const struct list *classes, struct buffer *names);

/* 0 for a field that the class lacks. */
static inline uint64_t lock_field(const struct ctf_event *event, struct ctf_place place)
{
	return place.type ? ctf_event_field(event, place)->u : 0;
}
