/* The tracer, as its own files see it. */
#pragma once

#include <pthread.h>

#include "daemon/tracer.h"
#include "daemon/tracer/kernel/triggers.h"
#include "daemon/tracer/notices/notifier.h"
#include "daemon/tracer/recall.h"
#include "daemon/tracer/recording.h"
#include "protocol/instance.h"

struct tracer {
	char board_folder[INSTANCE_PATH_MAX];
	bool is_recorder;
	uv_poll_t apps_poll;
	struct recall recall;
	uv_async_t news;
	void (*on_notices)(void *context);
	void *context;

	/* The commands'. */
	size_t next_inbox;
	struct kernel_sources kernel;
	struct kernel_triggers kernel_triggers;

	pthread_mutex_t lock; /* over all that follows, and the sessions */
	struct broker *broker;
	struct list recordings;
	struct table users; /* by uid, and the owner of the sessions */
	struct roster roster;
	struct notifier notifier;
};

/*
 * With the lock. Starts if need be the user's consumer for a recording or, with NULL, for the
 * daemon's own needs.
 */
const struct user *tracer_user(struct tracer *tracer, uid_t uid, const struct recording *recording,
			       struct error *err);
/* For commands, which alone change the list. The session has been added. */
struct recording *tracer_recording(const struct tracer *tracer, const struct session *session);
/* Keeps a failure for `status`, unless there was an earlier one. It takes the lock. */
void tracer_note_error(struct tracer *tracer, struct recording *recording, const struct error *err);
/* Gives a store the relay at `url`; see struct relay_setting. */
int tracer_add_relay(struct tracer *tracer, struct trace_store *store, const char *url,
		     const char *snapshot, struct error *err);
/* Has apps fetch their plans again. */
void tracer_announce(const struct tracer *tracer);
