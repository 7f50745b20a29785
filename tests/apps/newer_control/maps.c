#include "checks.h"

static void count_into(const char *channel, const char *template)
{
	struct lttng_action *action = lttng_action_increment_map_value_create();
	struct lttng_key_template *key = lttng_key_template_create_from_string(template);
	struct lttng_trigger *trigger =
		on_events(lttng_event_rule_user_tracepoint_create(), action);
	const struct lttng_key_template *kept;
	char *text;

	OK(lttng_action_increment_map_value_set_target_session_name(action, "s"));
	OK(lttng_action_increment_map_value_set_target_channel_name(action, channel));
	OK(lttng_action_increment_map_value_set_key_template(action, key));
	lttng_key_template_destroy(key);
	assert(lttng_register_trigger_with_automatic_name(trigger) == LTTNG_ERR_INVALID_TRIGGER);
	OK(lttng_action_increment_map_value_set_target_channel_type(action,
								    LTTNG_MAP_CHANNEL_TYPE_KERNEL));
	assert(lttng_register_trigger_with_automatic_name(trigger) == LTTNG_ERR_INVALID_TRIGGER);
	OK(lttng_action_increment_map_value_set_target_channel_type(action,
								    LTTNG_MAP_CHANNEL_TYPE_USER));
	DONE(lttng_register_trigger_with_automatic_name(trigger));
	OK(lttng_action_increment_map_value_get_key_template(action, &kept));
	OK(lttng_key_template_to_string(kept, &text));
	assert(!strcmp(text, template));
	free(text);
	lttng_trigger_destroy(trigger);
}

int64_t sum_of(const struct lttng_map_group *group, uint64_t key)
{
	const struct lttng_map_values *values;
	struct lttng_map_values_set *set;
	enum lttng_map_group_type type;
	int64_t sum = 0, value;
	bool has_overflow;
	unsigned int cpu;

	OK(lttng_map_group_get_type(group, &type));
	OK(lttng_map_group_get_values(group, &set));
	for (uint64_t i = 0; !lttng_map_values_set_get_at_index(set, i, &values); i++) {
		assert(lttng_map_values_get_partition_id(values, &cpu)
			       ? type == LTTNG_MAP_GROUP_TYPE_SHARED
			       : cpu == i);
		OK(lttng_map_values_signed_int_get_value_at_index(values, key, &value));
		OK(lttng_map_values_signed_int_has_overflow_at_index(values, key, &has_overflow) ||
		   has_overflow);
		assert(lttng_map_values_signed_int_get_value_at_index(values, 100, &value));
		sum += value;
	}
	lttng_map_values_set_destroy(set);
	return sum;
}

uint64_t index_of(const struct lttng_map_channel *channel, const char *text)
{
	const struct lttng_map_key *key;
	struct lttng_map_key_set *keys;
	const char *found;
	uint64_t index;

	OK(lttng_map_channel_get_keys(channel, &keys));
	assert(lttng_map_key_set_string_get_key_by_string(keys, "none", &key) ==
	       LTTNG_MAP_KEY_SET_STATUS_NOT_FOUND);
	OK(lttng_map_key_set_string_get_key_by_string(keys, text, &key));
	OK(lttng_map_key_get_index(key, &index));
	OK(lttng_map_key_set_get_at_index(keys, index, &key));
	OK(lttng_map_key_string_get_string(key, &found) || strcmp(found, text) != 0);
	lttng_map_key_set_destroy(keys);
	return index;
}

static void add_maps(void)
{
	struct lttng_map_channel_descriptor *users =
		lttng_map_channel_descriptor_user_string_key_scalar_value_create(
			LTTNG_MAP_VALUE_TYPE_SIGNED_INT_MAX,
			LTTNG_MAP_CHANNEL_BUFFER_OWNERSHIP_PER_UID);
	struct lttng_map_channel_descriptor *processes =
		lttng_map_channel_descriptor_user_string_key_scalar_value_create(
			LTTNG_MAP_VALUE_TYPE_SIGNED_INT_32,
			LTTNG_MAP_CHANNEL_BUFFER_OWNERSHIP_PER_PID);

	assert(lttng_map_channel_descriptor_user_set_dead_group_policy(
		users, LTTNG_MAP_CHANNEL_DEAD_GROUP_POLICY_DROP));
	DONE(lttng_session_add_map_channel("s", users));
	OK(lttng_map_channel_descriptor_set_name(processes, "processes"));
	OK(lttng_map_channel_descriptor_set_max_key_count(processes, 50));
	OK(lttng_map_channel_descriptor_set_update_policy(
		processes, LTTNG_MAP_CHANNEL_UPDATE_POLICY_PER_RULE_MATCH));
	DONE(lttng_session_add_map_channel("s", processes));
	assert(lttng_session_add_map_channel("s", processes) == LTTNG_ERR_CHAN_EXIST);
	lttng_map_channel_descriptor_destroy(users);
	lttng_map_channel_descriptor_destroy(processes);
}

static void read_users(void)
{
	const struct lttng_map_channel *channel;
	const struct lttng_map_group *group;
	struct lttng_map_channel_set *channels;
	struct lttng_map_group_set *groups;
	uint64_t number, key;
	const char *name;

	DONE(lttng_session_list_map_channels("s", LTTNG_MAP_CHANNEL_TYPE_USER, &channels));
	OK(lttng_map_channel_set_get_count(channels, &number) || number != 2);
	OK(lttng_map_channel_set_get_at_index(channels, 0, &channel));
	OK(lttng_map_channel_get_name(channel, &name) || strcmp(name, "channel0") != 0);
	key = index_of(channel, "{api:sent}");
	assert(lttng_map_channel_user_get_group_by_pid(channel, getpid(), &groups));
	OK(lttng_map_channel_user_get_group_by_uid(channel, geteuid(), &groups));
	lttng_map_channel_set_destroy(channels);
	OK(lttng_map_group_set_get_at_index(groups, 0, &group));
	OK(lttng_map_group_user_get_owner_id(group, &number) || number != geteuid());
	assert(sum_of(group, key) == 5);
	fire(2, "", 0);
	assert(sum_of(group, key) == 7);
	lttng_map_group_set_destroy(groups);
}

static void read_processes(void)
{
	const struct lttng_map_group *group;
	struct lttng_map_group_set *groups;
	struct lttng_map_channel *channel;
	struct lttng_map_group *shared;
	enum lttng_map_value_type type;
	uint64_t number, key;
	const char *name;

	assert(lttng_session_get_map_channel_by_name("s", LTTNG_MAP_CHANNEL_TYPE_USER, "none",
						     &channel) == LTTNG_ERR_CHAN_NOT_FOUND);
	DONE(lttng_session_get_map_channel_by_name("s", LTTNG_MAP_CHANNEL_TYPE_USER, "processes",
						   &channel));
	OK(lttng_map_channel_get_max_key_count(channel, &number) || number != 50);
	key = index_of(channel, "api");
	OK(lttng_map_channel_user_get_group_by_pid(channel, 1, &groups));
	OK(lttng_map_group_set_get_count(groups, &number) || number);
	lttng_map_group_set_destroy(groups);
	OK(lttng_map_channel_get_groups(channel, &groups));
	OK(lttng_map_group_set_get_count(groups, &number) || number != 2);
	OK(lttng_map_group_set_get_at_index(groups, 0, &group));
	OK(lttng_map_group_user_get_owner_name(group, &name) || strcmp(name, "newer_control") != 0);
	OK(lttng_map_group_get_effective_value_type(group, &type) ||
	   type != LTTNG_MAP_VALUE_TYPE_SIGNED_INT_32);
	assert(sum_of(group, key) == 7);
	OK(lttng_map_channel_get_shared_group(channel, &shared));
	assert(sum_of(shared, key) == 0 && lttng_map_group_user_get_owner_id(shared, &number));
	lttng_map_group_destroy(shared);
	lttng_map_group_set_destroy(groups);
	lttng_map_channel_destroy(channel);
}

void try_maps(void)
{
	assert(!lttng_key_template_create_from_string("{other}"));
	OK(lttng_create_session("s", NULL));
	add_maps();
	count_into("channel0", "{{{event_name}}}");
	count_into("processes", "{provider_name}");
	OK(lttng_start_tracing("s"));
	assert(lttng_data_pending("s") == -LTTNG_ERR_SESSION_STARTED);
	fire(5, "", 0);
	read_users();
	read_processes();
}
