/* The tracer, as its own files see it. */
#pragma once

#include <pthread.h>

#include "daemon/tracer.h"
#include "daemon/tracer/notices/notifier.h"
#include "daemon/tracer/recording.h"
#include "protocol/instance.h"

struct tracer {
	char board_folder[INSTANCE_PATH_MAX];
	bool is_recorder;
	uv_poll_t apps_poll;
	uv_timer_t announcer;
	uv_async_t news;
	void (*on_notices)(void *context);
	void *context;

	pthread_mutex_t lock; /* over all that follows, and the sessions */
	struct broker *broker;
	struct list recordings;
	struct table users; /* by uid */
	struct roster roster;
	struct notifier notifier;
};

/* With the lock. Starts the user's consumer if need be. */
const struct user *tracer_user(struct tracer *tracer, uid_t uid, struct error *err);
/* For commands, which alone change the list. The session has been added. */
struct recording *tracer_recording(const struct tracer *tracer, const struct session *session);
/* Has apps fetch their plans again. */
void tracer_announce(const struct tracer *tracer);
