#include "daemon/tracer/legacy.h"

#include <stdlib.h>

struct legacy *legacy_create(struct error *err)
{
	struct legacy *legacy = malloc(sizeof(*legacy));

	if (legacy)
		*legacy = (struct legacy){ .lock = PTHREAD_MUTEX_INITIALIZER };
	else
		error_no_memory(err);
	return legacy;
}

/* All but the memory, which has been given back. */
static void add_counts(struct channel_stats *sum, const struct channel_stats *part)
{
	sum->recorded += part->recorded;
	sum->bytes_written += part->bytes_written;
	sum->removed_events += part->removed_events;
	sum->lost.buffer_full += part->lost.buffer_full;
	sum->lost.too_large += part->lost.too_large;
	sum->lost.overwritten += part->lost.overwritten;
	sum->lost.unwritable += part->lost.unwritable;
}

void legacy_add(struct legacy *legacy, const struct channel_stats *stats, const struct error *error)
{
	pthread_mutex_lock(&legacy->lock);
	add_counts(&legacy->stats, stats);
	if (!legacy->error.code)
		legacy->error = *error;
	pthread_mutex_unlock(&legacy->lock);
}

void legacy_read(struct legacy *legacy, struct channel_stats *stats, struct error *error)
{
	pthread_mutex_lock(&legacy->lock);
	add_counts(stats, &legacy->stats);
	if (!error->code)
		*error = legacy->error;
	pthread_mutex_unlock(&legacy->lock);
}

void legacy_clear(struct legacy *legacy)
{
	pthread_mutex_lock(&legacy->lock);
	legacy->stats = (struct channel_stats){ 0 };
	legacy->error.code = 0;
	pthread_mutex_unlock(&legacy->lock);
}
