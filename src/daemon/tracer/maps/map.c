#include "daemon/tracer/maps/map.h"

#include <stdlib.h>
#include <string.h>

static struct store *add_store(struct map *map, struct store_owner owner, pid_t pid,
			       struct error *err)
{
	struct store *store;

	if (list_reserve(&map->stores, err) ||
	    !(store = store_create(&owner, pid, map->keys.limit, err)))
		return NULL;
	if (table_add(&map->by_owner, table_key(owner), store, err)) {
		store_free(store);
		return NULL;
	}
	list_append(&map->stores, store, err);
	return store;
}

struct map *map_create(const struct session *session, struct map_channel *channel,
		       struct error *err)
{
	struct map *map = malloc(sizeof(*map));

	if (!map) {
		error_no_memory(err);
		return NULL;
	}
	*map = (struct map){ session, channel, { (uint32_t)channel->max_key_count } };
	if (channel->domain == DOMAIN_USER ||
	    add_store(map, (struct store_owner){ MAP_GROUP_KERNEL }, 0, err))
		return map;
	map_free(map);
	return NULL;
}

void map_free(struct map *map)
{
	struct store *store;

	list_for_each(store, &map->stores)
		store_free(store);
	list_release(&map->stores, NULL);
	table_release(&map->by_owner, NULL);
	roster_view_release(&map->view);
	keys_release(&map->keys);
	buffer_release(&map->shared);
	free(map);
}

static struct store_owner owner_for(const struct map *map, const struct app *app)
{
	if (map->channel->ownership == MAP_PER_USER)
		return (struct store_owner){ MAP_GROUP_USER, (uint32_t)app->key.uid };
	if (app->exit.fd < 0)
		return (struct store_owner){ MAP_GROUP_SHARED, (uint32_t)app->key.uid };
	return (struct store_owner){ MAP_GROUP_PROCESS, app->number };
}

struct store *map_store_for(struct map *map, const struct app *app, struct error *err)
{
	struct store_owner owner = owner_for(map, app);
	struct store *store = table_find(&map->by_owner, table_key(owner));

	return store ? store : add_store(map, owner, app->pid, err);
}

/* The shared counters, with one for every key; NULL without memory. */
static uint64_t *widen_shared(struct map *map)
{
	size_t missing = COUNTER_OF_KEY(map->keys.count) * sizeof(uint64_t) - map->shared.size;
	char *room = buffer_reserve(&map->shared, missing);

	map->shared.failed = false;
	if (!room)
		return NULL;
	memset(room, 0, missing);
	map->shared.size += missing;
	return (uint64_t *)map->shared.data;
}

/* Without the memory to sum it, a store stays as it is, and is still read. */
static void retire(struct map *map, struct store *store)
{
	if (map->channel->dead_policy == MAP_DEAD_SUM_INTO_SHARED) {
		uint64_t *shared = widen_shared(map);

		if (!shared)
			return;
		store_add_all(store, shared, COUNTER_OF_KEY(map->keys.count));
	}
	table_remove(&map->by_owner, table_key(store->owner));
	list_remove(&map->stores, store);
	store_free(store);
}

void map_end_app(struct map *map, const struct app *app)
{
	struct store_owner owner = { MAP_GROUP_PROCESS, app->number };
	struct store *store = table_find(&map->by_owner, table_key(owner));

	if (!store)
		return;
	store->has_ended = true;
	if (!map->is_held)
		retire(map, store);
}

int map_increment(struct map *map, const struct buffer *key_text, struct error *err)
{
	uint64_t *shared;
	struct key key;

	if (keys_intern(&map->keys, key_text, &key, err))
		return -1;
	shared =
		map->channel->domain == DOMAIN_KERNEL
			? kernel_counters_address(((struct store *)map->stores.items[0])->in_kernel)
			: widen_shared(map);
	if (!shared)
		return error_no_memory(err);
	fetch_add(&shared[key_counter(&key)], 1);
	if (key.index == KEY_REFUSED)
		return error_set(err, ENOSPC, "map channel `%s` is full", map->channel->name);
	return 0;
}

void map_hold(struct map *map)
{
	map->is_held = true;
}

void map_let_go(struct map *map)
{
	map->is_held = false;
	for (size_t i = map->stores.count; i-- > 0;)
		if (((struct store *)map->stores.items[i])->has_ended)
			retire(map, map->stores.items[i]);
}
