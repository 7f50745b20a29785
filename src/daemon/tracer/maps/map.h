/*
 * A map channel at work. Its keys are made as apps' plans are drafted, and each is the same
 * counter in every store. All of this is under the tracer's lock, but see map_hold(). A kernel map
 * has one store from the start, and only commands touch its keys.
 */
#pragma once

#include "daemon/tracer/maps/keys.h"
#include "daemon/tracer/maps/store.h"
#include "daemon/tracer/roster.h"

struct map {
	const struct session *session;
	struct map_channel *channel;
	struct keys keys;
	struct roster_view view;

	struct list stores; /* the oldest first */
	struct table by_owner;
	struct buffer shared; /* a uint64_t for each counter, or fewer: the rest are zero */
	bool is_held;
};

struct map *map_create(const struct session *session, struct map_channel *channel,
		       struct error *err);
void map_free(struct map *map);

/* The store that an app counts in, which is made if need be. */
struct store *map_store_for(struct map *map, const struct app *app, struct error *err);
void map_end_app(struct map *map, const struct app *app);
/* Adds one to a shared counter or, in a kernel map, to that of the first CPU. */
int map_increment(struct map *map, const struct buffer *key_text, struct error *err);

/*
 * Reading a million counters takes too long to keep apps waiting. While a map is held its stores
 * stay, and `shared` changes only at the holder's hands, so both may be used without the lock.
 */
void map_hold(struct map *map);
void map_let_go(struct map *map);

static inline uint32_t key_counter(const struct key *key)
{
	return key->index == KEY_REFUSED ? COUNTER_UNCOUNTED : COUNTER_OF_KEY(key->index);
}
