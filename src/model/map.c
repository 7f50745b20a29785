#include "model/map.h"

#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "model/validate.h"

const char *const map_value_type_names[] = { "signed-int-max", "signed-int-32", "signed-int-64",
					     NULL };
const char *const map_ownership_names[] = { "user", "process", NULL };
const char *const map_dead_policy_names[] = { "sum-into-shared", "drop", NULL };
const char *const map_update_policy_names[] = { "per-event", "per-rule-match", NULL };
const char *const map_group_type_names[] = { "user-per-user", "user-per-process", "shared",
					     "kernel-global", NULL };

static const struct schema_field map_stats_fields[] = {
	SCHEMA_FIELD(map_stats, key_count, SCHEMA_NUMBER),
	SCHEMA_FIELD(map_stats, is_full, SCHEMA_BOOL),
	SCHEMA_FIELD(map_stats, uncounted, SCHEMA_NUMBER),
	SCHEMA_FIELD(map_stats, skipped, SCHEMA_NUMBER),
};
static const struct schema map_stats_schema = SCHEMA(map_stats);

static const struct schema_field map_channel_fields[] = {
	SCHEMA_FIELD(map_channel, name, SCHEMA_TEXT),
	SCHEMA_FIELD(map_channel, value_type, SCHEMA_CHOICE, .choices = map_value_type_names),
	SCHEMA_FIELD(map_channel, max_key_count, SCHEMA_NUMBER),
	SCHEMA_FIELD(map_channel, ownership, SCHEMA_CHOICE, .choices = map_ownership_names),
	SCHEMA_FIELD(map_channel, dead_policy, SCHEMA_CHOICE, .choices = map_dead_policy_names),
	SCHEMA_FIELD(map_channel, update_policy, SCHEMA_CHOICE, .choices = map_update_policy_names),
	SCHEMA_FIELD(map_channel, stats, SCHEMA_INLINE, &map_stats_schema, .is_state = true),
	SCHEMA_FIELD(map_channel, domain, SCHEMA_CHOICE, .choices = domain_names),
};
const struct schema map_channel_schema = SCHEMA(map_channel);

static const struct schema_field map_partition_fields[] = {
	SCHEMA_FIELD(map_partition, values, SCHEMA_BYTES),
};
const struct schema map_partition_schema = SCHEMA(map_partition);

static const struct schema_field map_group_fields[] = {
	SCHEMA_FIELD(map_group, type, SCHEMA_CHOICE, .choices = map_group_type_names),
	SCHEMA_FIELD(map_group, owner_id, SCHEMA_NUMBER),
	SCHEMA_FIELD(map_group, owner_name, SCHEMA_TEXT),
	SCHEMA_FIELD(map_group, value_type, SCHEMA_CHOICE, .choices = map_value_type_names),
	SCHEMA_FIELD(map_group, partitions, SCHEMA_OBJECT, &map_partition_schema, .is_list = true),
};
const struct schema map_group_schema = SCHEMA(map_group);

static const struct schema_field map_contents_fields[] = {
	SCHEMA_FIELD(map_contents, channel, SCHEMA_INLINE, &map_channel_schema),
	SCHEMA_FIELD(map_contents, keys, SCHEMA_BYTES),
	SCHEMA_FIELD(map_contents, groups, SCHEMA_OBJECT, &map_group_schema, .is_list = true),
};
const struct schema map_contents_schema = SCHEMA(map_contents);

static const struct schema_field map_extent_fields[] = {
	SCHEMA_FIELD(map_extent, with_keys, SCHEMA_BOOL),
	SCHEMA_FIELD(map_extent, with_values, SCHEMA_BOOL),
	SCHEMA_FIELD(map_extent, is_one_owner, SCHEMA_BOOL),
	SCHEMA_FIELD(map_extent, group_type, SCHEMA_CHOICE, .choices = map_group_type_names),
	SCHEMA_FIELD(map_extent, owner_id, SCHEMA_NUMBER),
};
const struct schema map_extent_schema = SCHEMA(map_extent);
const struct map_extent map_whole = { .with_keys = true, .with_values = true };

struct map_channel *map_channel_create(const char *name)
{
	const struct map_channel defaults = { .name = (char *)name,
					      .max_key_count = MAP_DEFAULT_KEY_COUNT };
	struct error ignored;

	return schema_copy(&map_channel_schema, &defaults, &ignored);
}

void map_channel_free(struct map_channel *channel)
{
	schema_free(&map_channel_schema, channel);
}

int map_channel_validate(const struct map_channel *channel, struct error *err)
{
	if (channel->name && text_validate("a map channel name", channel->name, MAP_MAX_NAME, err))
		return -1;
	if (!channel->max_key_count || channel->max_key_count > MAP_MAX_KEY_COUNT)
		return error_set(err, ERANGE, "a map channel holds from 1 to %s keys, not %s",
				 format_count(MAP_MAX_KEY_COUNT).text,
				 format_count(channel->max_key_count).text);
	if (channel->domain == DOMAIN_KERNEL && channel->ownership == MAP_PER_PROCESS)
		return error_set(
			err, EINVAL,
			"a kernel map channel has one set of counters, not one for each process");
	if (channel->ownership != MAP_PER_PROCESS && channel->dead_policy == MAP_DEAD_DROP)
		return error_set(err, EINVAL,
				 "only a per-process map channel can drop a dead process's counts");
	return 0;
}

struct map_channel *map_channel_find(const struct list *channels, enum trace_domain domain,
				     const char *name)
{
	struct map_channel *channel;

	list_for_each(channel, channels)
		if (channel->domain == domain && !strcmp(channel->name, name))
			return channel;
	return NULL;
}

static bool values_have_keys(const struct map_group *group, uint64_t key_count)
{
	const struct map_partition *partition;

	list_for_each(partition, &group->partitions) {
		size_t count;
		const struct map_value *values = map_values(partition, &count);

		for (size_t i = 0; i < count; i++)
			if (values[i].key >= key_count || (i && values[i].key <= values[i - 1].key))
				return false;
	}
	return true;
}

int map_contents_validate(const struct map_contents *contents, struct error *err)
{
	const struct buffer *keys = &contents->keys;
	const struct map_group *group;
	uint64_t count = 0;

	for (size_t at = 0; at < keys->size; count++)
		at += strlen(keys->data + at) + 1;
	if (!contents->channel.name || count != contents->channel.stats.key_count)
		return error_set(err, EPROTO, "a map channel lacks its name or some keys");
	list_for_each(group, &contents->groups)
		if (!values_have_keys(group, count))
			return error_set(err, EPROTO, "a value of map channel `%s` has no key",
					 contents->channel.name);
	return 0;
}
