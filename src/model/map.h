/* Map channels, which count events instead of recording them, and their contents as read back. */
#pragma once

#include "base/buffer.h"
#include "model/domain.h"
#include "model/schema.h"

enum map_value_type {
	MAP_VALUE_MAX,
	MAP_VALUE_32,
	MAP_VALUE_64
};

enum map_ownership {
	MAP_PER_USER,
	MAP_PER_PROCESS
};

/* What becomes of the counters of a process that ends. */
enum map_dead_policy {
	MAP_DEAD_SUM_INTO_SHARED,
	MAP_DEAD_DROP
};

/* How much an event adds to a key that several of its triggers name: one, or one for each. */
enum map_update_policy {
	MAP_UPDATE_PER_EVENT,
	MAP_UPDATE_PER_RULE_MATCH
};

struct map_stats {
	uint64_t key_count;
	bool is_full;	    /* some key was refused */
	uint64_t uncounted; /* increments of the keys that were refused */
	uint64_t skipped;   /* events, as in struct channel_stats */
};

struct map_channel {
	char *name; /* NULL asks the daemon for one */
	enum map_value_type value_type;
	uint64_t max_key_count;
	enum map_ownership ownership;
	enum map_dead_policy dead_policy;
	enum map_update_policy update_policy;
	struct map_stats stats;
	enum trace_domain domain;
};

#define MAP_DEFAULT_KEY_COUNT 4096
#define MAP_MAX_KEY_COUNT (1U << 24)
#define MAP_MAX_NAME 255
#define SESSION_MAX_MAP_CHANNELS 1024

/* A counter that is not zero, or that wrapped around. */
struct map_value {
	uint32_t key; /* its place among the keys of the channel */
	uint32_t has_overflow;
	int64_t value;
};

/* The counters of one CPU. Those that it does not list are zero. */
struct map_partition {
	struct buffer values; /* struct map_value, by increasing key: see map_values() */
};

enum map_group_type {
	MAP_GROUP_USER,
	MAP_GROUP_PROCESS,
	MAP_GROUP_SHARED,
	MAP_GROUP_KERNEL /* the only group of a kernel map channel; it has no owner */
};

/* The counters of one owner. */
struct map_group {
	enum map_group_type type;
	uint64_t owner_id;		/* a user's or a process's; 0 for the shared group */
	char *owner_name;		/* or NULL; any bytes, since a process names itself */
	enum map_value_type value_type; /* 32 or 64 */
	struct list partitions; /* of struct map_partition, by CPU; the shared group has one */
};

struct map_contents {
	struct map_channel channel;
	struct buffer keys; /* each followed by a NUL, oldest first; a key keeps its place */
	struct list groups; /* of struct map_group; in user space, the last is the shared one */
};

/* A part of the contents. The settings, and the owners of the groups that it covers, are in all. */
struct map_extent {
	bool with_keys, with_values;
	bool is_one_owner; /* else every group is covered */
	enum map_group_type group_type;
	uint64_t owner_id;
};

extern const struct map_extent map_whole;

extern const struct schema map_extent_schema, map_channel_schema, map_partition_schema,
	map_group_schema, map_contents_schema;
/* As the command line spells them, in the order of their enumerations, up to NULL. */
extern const char *const map_value_type_names[], *const map_ownership_names[],
							 *const map_dead_policy_names[];
extern const char *const map_update_policy_names[], *const map_group_type_names[];

/* Has LTTng's defaults. The name may be NULL; so is the result when memory runs out. */
struct map_channel *map_channel_create(const char *name);
void map_channel_free(struct map_channel *channel);
int map_channel_validate(const struct map_channel *channel, struct error *err);
/* In a list of struct map_channel; NULL if it is not there. */
struct map_channel *map_channel_find(const struct list *channels, enum trace_domain domain,
				     const char *name);

/* Checks that there are `channel.stats.key_count` keys, and that every value has one. */
int map_contents_validate(const struct map_contents *contents, struct error *err);

static inline bool map_group_has_owner(const struct map_group *group)
{
	return group->type == MAP_GROUP_USER || group->type == MAP_GROUP_PROCESS;
}

static inline const struct map_value *map_values(const struct map_partition *partition,
						 size_t *count)
{
	*count = partition->values.size / sizeof(struct map_value);
	return (const void *)partition->values.data;
}
