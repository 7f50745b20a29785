/* The owners of a map channel's counters, and the counters of one of them. */
#include "ctl/api/map_channel.h"
#include "ctl/api/values.h"

struct lttng_map_group {
	char *session, *channel;
	struct map_group plain; /* without partitions */
	size_t rank; /* among the groups of its owner id: a process keeps its id across exec() */
};

struct lttng_map_group_set {
	struct list groups;
};

struct lttng_map_values {
	const struct lttng_map_values_set *set;
	const struct map_partition *partition;
};

struct lttng_map_values_set {
	struct map_contents *contents;
	bool is_shared;
	uint64_t count;
	struct lttng_map_values partitions[];
};

void lttng_map_group_destroy(struct lttng_map_group *group)
{
	if (!group)
		return;
	schema_release(&map_group_schema, &group->plain);
	free(group->session);
	free(group->channel);
	free(group);
}

void lttng_map_group_set_destroy(struct lttng_map_group_set *set)
{
	struct lttng_map_group *group;

	if (!set)
		return;
	list_for_each(group, &set->groups)
		lttng_map_group_destroy(group);
	list_release(&set->groups, NULL);
	free(set);
}

static size_t rank_after(const struct list *groups, const struct map_group *plain)
{
	const struct lttng_map_group *group;
	size_t rank = 0;

	list_for_each(group, groups)
		rank += group->plain.type == plain->type &&
			group->plain.owner_id == plain->owner_id;
	return rank;
}

static bool add_group(struct lttng_map_group_set *set, const struct lttng_map_channel *channel,
		      const struct map_group *plain)
{
	struct lttng_map_group *group = api_new(
		lttng_map_group, .plain = { plain->type, plain->owner_id, NULL, plain->value_type },
		.rank = rank_after(&set->groups, plain));
	struct error err;

	if (group && api_keep_text(&group->session, channel->session) &&
	    api_keep_text(&group->channel, channel->settings.name) &&
	    api_keep_text(&group->plain.owner_name, plain->owner_name) &&
	    !list_append(&set->groups, group, &err))
		return true;
	lttng_map_group_destroy(group);
	return false;
}

static enum lttng_map_channel_status read_groups(const struct lttng_map_channel *channel,
						 struct map_extent extent,
						 struct lttng_map_group_set **out)
{
	struct lttng_map_group_set *set;
	struct map_contents *contents;
	const struct map_group *plain;
	bool is_whole;

	if (!give(channel, out, NULL))
		return LTTNG_MAP_CHANNEL_STATUS_INVALID_PARAMETER;
	contents = api_read_map(channel->session, channel->settings.type, channel->settings.name,
				&extent);
	if (!contents)
		return LTTNG_MAP_CHANNEL_STATUS_ERROR;
	set = api_new(lttng_map_group_set);
	is_whole = set;
	list_for_each(plain, &contents->groups)
		is_whole = is_whole && add_group(set, channel, plain);
	schema_free(&map_contents_schema, contents);
	if (give(is_whole, out, set))
		return LTTNG_MAP_CHANNEL_STATUS_OK;
	lttng_map_group_set_destroy(set);
	return LTTNG_MAP_CHANNEL_STATUS_ERROR;
}

static struct map_extent one_owner(enum map_group_type type, uint64_t owner_id)
{
	return (struct map_extent){ .is_one_owner = true,
				    .group_type = type,
				    .owner_id = owner_id };
}

enum lttng_map_channel_status lttng_map_channel_get_groups(const struct lttng_map_channel *channel,
							   struct lttng_map_group_set **groups)
{
	return read_groups(channel, (struct map_extent){ 0 }, groups);
}

enum lttng_map_channel_status
lttng_map_channel_user_get_group_by_uid(const struct lttng_map_channel *channel, uid_t uid,
					struct lttng_map_group_set **groups)
{
	if (!map_is_in_user_space(channel) || map_is_per_process(&channel->settings))
		return LTTNG_MAP_CHANNEL_STATUS_INVALID_PARAMETER;
	return read_groups(channel, one_owner(MAP_GROUP_USER, uid), groups);
}

enum lttng_map_channel_status
lttng_map_channel_user_get_group_by_pid(const struct lttng_map_channel *channel, pid_t pid,
					struct lttng_map_group_set **groups)
{
	if (!channel || !map_is_per_process(&channel->settings))
		return LTTNG_MAP_CHANNEL_STATUS_INVALID_PARAMETER;
	return read_groups(channel, one_owner(MAP_GROUP_PROCESS, pid), groups);
}

enum lttng_map_channel_status
lttng_map_channel_get_shared_group(const struct lttng_map_channel *channel,
				   struct lttng_map_group **group)
{
	enum lttng_map_channel_status status;
	struct lttng_map_group_set *set;

	if (!give(channel, group, NULL))
		return LTTNG_MAP_CHANNEL_STATUS_INVALID_PARAMETER;
	status = read_groups(channel, one_owner(MAP_GROUP_SHARED, 0), &set);
	if (status != LTTNG_MAP_CHANNEL_STATUS_OK)
		return status;
	if (set->groups.count)
		*group = set->groups.items[--set->groups.count];
	lttng_map_group_set_destroy(set);
	return *group ? LTTNG_MAP_CHANNEL_STATUS_OK : LTTNG_MAP_CHANNEL_STATUS_NOT_FOUND;
}

static enum lttng_map_group_set_status set_status(bool is_valid)
{
	return is_valid ? LTTNG_MAP_GROUP_SET_STATUS_OK
			: LTTNG_MAP_GROUP_SET_STATUS_INVALID_PARAMETER;
}

enum lttng_map_group_set_status lttng_map_group_set_get_count(const struct lttng_map_group_set *set,
							      uint64_t *count)
{
	return set_status(give(set, count, set->groups.count));
}

enum lttng_map_group_set_status
lttng_map_group_set_get_at_index(const struct lttng_map_group_set *set, uint64_t index,
				 const struct lttng_map_group **group)
{
	return set_status(give(set && index < set->groups.count, group, set->groups.items[index]));
}

static enum lttng_map_group_status group_status(bool is_valid)
{
	return is_valid ? LTTNG_MAP_GROUP_STATUS_OK : LTTNG_MAP_GROUP_STATUS_INVALID_PARAMETER;
}

enum lttng_map_group_status lttng_map_group_get_type(const struct lttng_map_group *group,
						     enum lttng_map_group_type *type)
{
	static const enum lttng_map_group_type types[] = {
		[MAP_GROUP_USER] = LTTNG_MAP_GROUP_TYPE_USER_PER_USER,
		[MAP_GROUP_PROCESS] = LTTNG_MAP_GROUP_TYPE_USER_PER_PROCESS,
		[MAP_GROUP_SHARED] = LTTNG_MAP_GROUP_TYPE_SHARED,
		[MAP_GROUP_KERNEL] = LTTNG_MAP_GROUP_TYPE_KERNEL_GLOBAL,
	};

	return group_status(give(group, type, types[group->plain.type]));
}

static bool has_owner(const struct lttng_map_group *group)
{
	return group && map_group_has_owner(&group->plain);
}

enum lttng_map_group_status lttng_map_group_user_get_owner_id(const struct lttng_map_group *group,
							      uint64_t *id)
{
	return group_status(give(has_owner(group), id, group->plain.owner_id));
}

enum lttng_map_group_status lttng_map_group_user_get_owner_name(const struct lttng_map_group *group,
								const char **name)
{
	return group_status(give(has_owner(group), name, group->plain.owner_name ?: ""));
}

enum lttng_map_group_status
lttng_map_group_get_effective_value_type(const struct lttng_map_group *group,
					 enum lttng_map_value_type *type)
{
	return group_status(give(group, type, api_export_value_type(group->plain.value_type)));
}

/* Takes the contents over, unless it fails. */
static struct lttng_map_values_set *export_values(struct map_contents *contents, size_t rank)
{
	const struct map_group *group = api_item(&contents->groups, rank);
	struct lttng_map_values_set *set;

	if (!group)
		return api_refuse(NULL, "the process that owned the group has ended");
	set = malloc(sizeof(*set) + group->partitions.count * sizeof(*set->partitions));
	if (!set)
		return NULL;
	set->contents = contents;
	set->is_shared = group->type == MAP_GROUP_SHARED;
	set->count = group->partitions.count;
	for (size_t i = 0; i < set->count; i++)
		set->partitions[i] = (struct lttng_map_values){ set, group->partitions.items[i] };
	return set;
}

enum lttng_map_group_status lttng_map_group_get_values(const struct lttng_map_group *group,
						       struct lttng_map_values_set **values)
{
	struct map_contents *contents;
	struct map_extent extent;

	if (!give(group, values, NULL))
		return LTTNG_MAP_GROUP_STATUS_INVALID_PARAMETER;
	extent = one_owner(group->plain.type, group->plain.owner_id);
	extent.with_values = true;
	contents =
		api_read_map(group->session,
			     group->plain.type == MAP_GROUP_KERNEL ? LTTNG_MAP_CHANNEL_TYPE_KERNEL
								   : LTTNG_MAP_CHANNEL_TYPE_USER,
			     group->channel, &extent);
	*values = contents ? export_values(contents, group->rank) : NULL;
	if (*values)
		return LTTNG_MAP_GROUP_STATUS_OK;
	schema_free(&map_contents_schema, contents);
	return LTTNG_MAP_GROUP_STATUS_ERROR;
}

void lttng_map_values_set_destroy(struct lttng_map_values_set *set)
{
	if (set)
		schema_free(&map_contents_schema, set->contents);
	free(set);
}

static enum lttng_map_values_set_status values_set_status(bool is_valid)
{
	return is_valid ? LTTNG_MAP_VALUES_SET_STATUS_OK
			: LTTNG_MAP_VALUES_SET_STATUS_INVALID_PARAMETER;
}

enum lttng_map_values_set_status
lttng_map_values_set_get_count(const struct lttng_map_values_set *set, uint64_t *count)
{
	return values_set_status(give(set, count, set->count));
}

enum lttng_map_values_set_status
lttng_map_values_set_get_at_index(const struct lttng_map_values_set *set, uint64_t index,
				  const struct lttng_map_values **values)
{
	return values_set_status(give(set && index < set->count, values, &set->partitions[index]));
}

static enum lttng_map_values_status values_status(bool is_valid)
{
	return is_valid ? LTTNG_MAP_VALUES_STATUS_OK : LTTNG_MAP_VALUES_STATUS_INVALID_PARAMETER;
}

enum lttng_map_values_status
lttng_map_values_get_partition_id(const struct lttng_map_values *values, unsigned int *cpu)
{
	return values_status(
		give(values && !values->set->is_shared, cpu, values - values->set->partitions));
}

static int compare_key(const void *index, const void *value)
{
	uint64_t wanted = *(const uint64_t *)index, key = ((const struct map_value *)value)->key;

	return (wanted > key) - (wanted < key);
}

/* NULL if the channel had no such key. */
static const struct map_value *find_value(const struct lttng_map_values *values, uint64_t index)
{
	static const struct map_value zero;
	const struct map_value *all;
	size_t count;

	if (!values || index >= values->set->contents->channel.stats.key_count)
		return NULL;
	all = map_values(values->partition, &count);
	return (count ? bsearch(&index, all, count, sizeof(*all), compare_key) : NULL)
		       ?: (void *)&zero;
}

enum lttng_map_values_status
lttng_map_values_signed_int_get_value_at_index(const struct lttng_map_values *values,
					       uint64_t index, int64_t *value)
{
	const struct map_value *found = find_value(values, index);

	return values_status(give(found, value, found->value));
}

enum lttng_map_values_status
lttng_map_values_signed_int_has_overflow_at_index(const struct lttng_map_values *values,
						  uint64_t index, bool *has_overflow)
{
	const struct map_value *found = find_value(values, index);

	return values_status(give(found, has_overflow, found->has_overflow));
}
