#include "daemon/tracer/maps/reading.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>

#define KEYS_SLICE (1U << 20)

/* A map that is held, as it was when that began: apps add keys and stores meanwhile. */
struct reading {
	struct tracer *tracer;
	struct map *map;
	struct list stores;
	struct map_stats stats;
	size_t keys_size, counter_count;
};

static void end(struct reading *reading)
{
	list_release(&reading->stores, NULL);
	tracer_lock(reading->tracer);
	map_let_go(reading->map);
	tracer_unlock(reading->tracer);
}

static int begin(struct reading *reading, struct tracer *tracer, struct map *map, struct error *err)
{
	struct store *store;
	int result = 0;

	tracer_lock(tracer);
	map_hold(map);
	*reading = (struct reading){ tracer, map, .stats = { map->keys.count, map->keys.is_full },
				     .keys_size = map->keys.text.size,
				     .counter_count = COUNTER_OF_KEY(map->keys.count) };
	list_for_each(store, &map->stores)
		result |= list_append(&reading->stores, store, err);
	tracer_unlock(tracer);
	if (result)
		end(reading);
	return result;
}

static void add_shared(const struct map *map, uint64_t *sums, size_t count)
{
	const uint64_t *shared = (const void *)map->shared.data;

	for (size_t i = 0; i < MIN(count, map->shared.size / sizeof(*shared)); i++)
		sums[i] += shared[i];
}

static void update_stats(const struct reading *reading)
{
	struct map_stats stats = reading->stats;
	const struct store *store;

	if (stats.is_full) {
		add_shared(reading->map, &stats.uncounted, 1);
		list_for_each(store, &reading->stores)
			store_add_all(store, &stats.uncounted, 1);
	}
	list_for_each(store, &reading->stores)
		if (store->in_kernel)
			stats.skipped +=
				*kernel_counters_skipped(store->in_kernel, COUNTER_UNCOUNTED);
	reading->map->channel->stats = stats;
}

void map_read_stats(struct tracer *tracer, struct map *map)
{
	struct reading reading;
	struct error ignored;

	if (begin(&reading, tracer, map, &ignored))
		return;
	update_stats(&reading);
	end(&reading);
}

static int copy_keys(const struct reading *reading, struct buffer *keys, struct error *err)
{
	buffer_reserve(keys, reading->keys_size);
	while (!keys->failed && keys->size < reading->keys_size) {
		tracer_lock(reading->tracer);
		buffer_append(keys, reading->map->keys.text.data + keys->size,
			      MIN(reading->keys_size - keys->size, KEYS_SLICE));
		tracer_unlock(reading->tracer);
	}
	return buffer_check(keys, err);
}

/* Counters are 64 bits wide and only grow, so what a narrower one would hold follows from them. */
static struct map_value value_of(uint32_t key, uint64_t sum, enum map_value_type type)
{
	if (type == MAP_VALUE_32)
		return (struct map_value){ key, sum > INT32_MAX, (int32_t)sum };
	return (struct map_value){ key, sum > INT64_MAX, (int64_t)sum };
}

/* Takes the first `count` sums, and leaves zeros there. */
static int add_partition(struct map_group *group, uint64_t *sums, size_t count, struct error *err)
{
	struct map_partition *partition = schema_append(&map_partition_schema, &group->partitions,
							&(struct map_partition){ 0 }, err);

	if (!partition)
		return -1;
	sums[COUNTER_UNCOUNTED] = 0;
	for (uint32_t key = 0; COUNTER_OF_KEY(key) < count; key++) {
		uint64_t *sum = &sums[COUNTER_OF_KEY(key)];
		struct map_value value = value_of(key, *sum, group->value_type);

		if (!*sum)
			continue;
		buffer_append(&partition->values, &value, sizeof(value));
		*sum = 0;
	}
	return buffer_check(&partition->values, err);
}

static struct map_group *add_group(struct map_contents *contents, struct map_group group,
				   struct error *err)
{
	group.value_type =
		contents->channel.value_type == MAP_VALUE_32 ? MAP_VALUE_32 : MAP_VALUE_64;
	return schema_append(&map_group_schema, &contents->groups, &group, err);
}

static uint64_t owner_id(const struct store *store)
{
	return store->owner.type == MAP_GROUP_PROCESS ? (uint64_t)store->pid : store->owner.id;
}

static bool covers(const struct map_extent *extent, enum map_group_type type, uint64_t id)
{
	return !extent->is_one_owner || (extent->group_type == type && extent->owner_id == id);
}

static struct map_group *add_owner(struct map_contents *contents, const struct store *store,
				   struct error *err)
{
	struct map_group group = { store->owner.type, owner_id(store) };
	struct passwd entry, *user = NULL;
	char room[4096];

	if (group.type == MAP_GROUP_PROCESS) {
		group.owner_name = store->process_name[0] ? (char *)store->process_name : NULL;
	} else if (group.type == MAP_GROUP_USER &&
		   !getpwuid_r(store->owner.id, &entry, room, sizeof(room), &user) && user) {
		group.owner_name = user->pw_name;
	}
	return add_group(contents, group, err);
}

/* In these two, `sums` is NULL if no value is asked for. */
static int read_store(const struct store *store, uint64_t *sums, size_t count,
		      struct map_contents *contents, struct error *err)
{
	struct map_group *group = add_owner(contents, store, err);

	for (uint32_t cpu = 0; group && sums && cpu < store->geometry.cpu_count; cpu++)
		if (add_partition(group, sums, store_add_cpu(store, cpu, sums, count) ? count : 0,
				  err))
			return -1;
	return group ? 0 : -1;
}

static int read_shared(const struct reading *reading, uint64_t *sums, struct map_contents *contents,
		       struct error *err)
{
	struct map_group *shared = add_group(contents, (struct map_group){ MAP_GROUP_SHARED }, err);
	size_t count = reading->counter_count;
	const struct store *store;

	if (!shared || !sums)
		return shared ? 0 : -1;
	add_shared(reading->map, sums, count);
	list_for_each(store, &reading->stores)
		if (store->owner.type == MAP_GROUP_SHARED)
			store_add_all(store, sums, count);
	return add_partition(shared, sums, count, err);
}

static int read_groups(const struct reading *reading, const struct map_extent *extent,
		       uint64_t *sums, struct map_contents *contents, struct error *err)
{
	const struct store *store;

	list_for_each(store, &reading->stores)
		if (store->owner.type != MAP_GROUP_SHARED &&
		    covers(extent, store->owner.type, owner_id(store)) &&
		    read_store(store, sums, reading->counter_count, contents, err))
			return -1;
	if (reading->map->channel->domain == DOMAIN_KERNEL)
		return 0;
	return covers(extent, MAP_GROUP_SHARED, 0) ? read_shared(reading, sums, contents, err) : 0;
}

int map_read(struct tracer *tracer, struct map *map, const struct map_extent *extent,
	     struct map_contents *contents, struct error *err)
{
	struct reading reading;
	uint64_t *sums;
	int result = 0;

	if (begin(&reading, tracer, map, err))
		return -1;
	update_stats(&reading);
	contents->channel = *map->channel;
	contents->channel.name = strdup(map->channel->name);
	sums = extent->with_values ? calloc(reading.counter_count, sizeof(*sums)) : NULL;
	if ((extent->with_values && !sums) || !contents->channel.name)
		result = error_no_memory(err);
	else if ((extent->with_keys && copy_keys(&reading, &contents->keys, err)) ||
		 read_groups(&reading, extent, sums, contents, err))
		result = -1;
	free(sums);
	end(&reading);
	return result;
}

int map_clear(struct tracer *tracer, struct map *map, struct error *err)
{
	struct reading reading;
	struct store *store;
	int result = 0;

	if (begin(&reading, tracer, map, err))
		return -1;
	list_for_each(store, &reading.stores)
		result |= store_clear(store, reading.counter_count, err);
	buffer_release(&map->shared);
	end(&reading);
	return result;
}
