/* What a channel still knows of the buffers of processes that have ended. Any thread may use it. */
#pragma once

#include <pthread.h>

#include "model/session.h"

struct legacy {
	pthread_mutex_t lock;
	struct channel_stats stats;
	struct error error; /* the first; its code is 0 while there is none */
};

/* To free(); NULL on failure. */
struct legacy *legacy_create(struct error *err);
void legacy_add(struct legacy *legacy, const struct channel_stats *stats,
		const struct error *error);
/* Adds to `stats`, and fills `error` unless its code is set already. */
void legacy_read(struct legacy *legacy, struct channel_stats *stats, struct error *error);
void legacy_clear(struct legacy *legacy);
