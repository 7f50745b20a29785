#include "ctl/api/channel.h"
#include "ctl/api/map_channel.h"
#include "ctl/api/values.h"
#include "ctl/triggers.h"

static enum lttng_map_channel_descriptor_status status(bool is_valid)
{
	return is_valid ? LTTNG_MAP_CHANNEL_DESCRIPTOR_STATUS_OK
			: LTTNG_MAP_CHANNEL_DESCRIPTOR_STATUS_INVALID_PARAMETER;
}

#define SET(is_valid, member, value) status((is_valid) ? ((member) = (value), true) : false)

static struct lttng_map_channel_descriptor *
create(enum lttng_map_channel_type type, enum lttng_map_value_type value_type,
       enum lttng_map_channel_buffer_ownership ownership)
{
	if ((unsigned int)value_type > LTTNG_MAP_VALUE_TYPE_SIGNED_INT_MAX ||
	    (unsigned int)ownership > LTTNG_MAP_CHANNEL_BUFFER_OWNERSHIP_PER_PID)
		return NULL;
	return api_new(lttng_map_channel_descriptor, NULL, type, value_type, MAP_DEFAULT_KEY_COUNT,
		       LTTNG_MAP_CHANNEL_UPDATE_POLICY_PER_EVENT, ownership,
		       LTTNG_MAP_CHANNEL_DEAD_GROUP_POLICY_SUM_INTO_SHARED);
}

struct lttng_map_channel_descriptor *
lttng_map_channel_descriptor_user_string_key_scalar_value_create(
	enum lttng_map_value_type value_type, enum lttng_map_channel_buffer_ownership ownership)
{
	return create(LTTNG_MAP_CHANNEL_TYPE_USER, value_type, ownership);
}

struct lttng_map_channel_descriptor *
lttng_map_channel_descriptor_kernel_string_key_scalar_value_create(
	enum lttng_map_value_type value_type)
{
	return create(LTTNG_MAP_CHANNEL_TYPE_KERNEL, value_type,
		      LTTNG_MAP_CHANNEL_BUFFER_OWNERSHIP_PER_UID);
}

void lttng_map_channel_descriptor_destroy(struct lttng_map_channel_descriptor *descriptor)
{
	if (descriptor)
		free(descriptor->name);
	free(descriptor);
}

enum lttng_map_channel_descriptor_status
lttng_map_channel_descriptor_set_name(struct lttng_map_channel_descriptor *descriptor,
				      const char *name)
{
	return status(descriptor && name && api_keep_text(&descriptor->name, name));
}

enum lttng_map_channel_descriptor_status
lttng_map_channel_descriptor_get_name(const struct lttng_map_channel_descriptor *descriptor,
				      const char **name)
{
	if (descriptor && name && !descriptor->name)
		return LTTNG_MAP_CHANNEL_DESCRIPTOR_STATUS_UNSET;
	return status(give(descriptor, name, descriptor->name));
}

enum lttng_map_channel_descriptor_status
lttng_map_channel_descriptor_get_type(const struct lttng_map_channel_descriptor *descriptor,
				      enum lttng_map_channel_type *type)
{
	return status(give(descriptor, type, descriptor->type));
}

enum lttng_map_channel_descriptor_status
lttng_map_channel_descriptor_get_value_type(const struct lttng_map_channel_descriptor *descriptor,
					    enum lttng_map_value_type *type)
{
	return status(give(descriptor, type, descriptor->value_type));
}

enum lttng_map_channel_descriptor_status
lttng_map_channel_descriptor_set_max_key_count(struct lttng_map_channel_descriptor *descriptor,
					       uint64_t count)
{
	return SET(descriptor && count, descriptor->max_key_count, count);
}

enum lttng_map_channel_descriptor_status lttng_map_channel_descriptor_get_max_key_count(
	const struct lttng_map_channel_descriptor *descriptor, uint64_t *count)
{
	return status(give(descriptor, count, descriptor->max_key_count));
}

enum lttng_map_channel_descriptor_status
lttng_map_channel_descriptor_set_update_policy(struct lttng_map_channel_descriptor *descriptor,
					       enum lttng_map_channel_update_policy policy)
{
	return SET(descriptor &&
			   (unsigned int)policy <= LTTNG_MAP_CHANNEL_UPDATE_POLICY_PER_RULE_MATCH,
		   descriptor->update_policy, policy);
}

enum lttng_map_channel_descriptor_status lttng_map_channel_descriptor_get_update_policy(
	const struct lttng_map_channel_descriptor *descriptor,
	enum lttng_map_channel_update_policy *policy)
{
	return status(give(descriptor, policy, descriptor->update_policy));
}

enum lttng_map_channel_descriptor_status lttng_map_channel_descriptor_user_get_buffer_ownership(
	const struct lttng_map_channel_descriptor *descriptor,
	enum lttng_map_channel_buffer_ownership *ownership)
{
	return status(give(descriptor && descriptor->type == LTTNG_MAP_CHANNEL_TYPE_USER, ownership,
			   descriptor->ownership));
}

enum lttng_map_channel_descriptor_status lttng_map_channel_descriptor_user_set_dead_group_policy(
	struct lttng_map_channel_descriptor *descriptor,
	enum lttng_map_channel_dead_group_policy policy)
{
	return SET(map_is_per_process(descriptor) &&
			   (unsigned int)policy <=
				   LTTNG_MAP_CHANNEL_DEAD_GROUP_POLICY_SUM_INTO_SHARED,
		   descriptor->dead_policy, policy);
}

enum lttng_map_channel_descriptor_status lttng_map_channel_descriptor_user_get_dead_group_policy(
	const struct lttng_map_channel_descriptor *descriptor,
	enum lttng_map_channel_dead_group_policy *policy)
{
	return status(give(map_is_per_process(descriptor), policy, descriptor->dead_policy));
}

enum lttng_error_code
lttng_session_add_map_channel(const char *session_name,
			      const struct lttng_map_channel_descriptor *descriptor)
{
	struct map_channel channel = { 0 };
	enum lttng_error_code code;
	struct error err;

	if (!session_name || !descriptor)
		return api_bad_argument();
	channel.domain = map_domain(descriptor->type);
	if (!api_keep_text(&channel.name, api_channel_name(descriptor->name)))
		return api_no_memory();
	while (api_export_value_type(channel.value_type) != descriptor->value_type)
		channel.value_type++;
	channel.max_key_count = descriptor->max_key_count;
	if (map_is_per_process(descriptor))
		channel.ownership = MAP_PER_PROCESS;
	if (descriptor->dead_policy == LTTNG_MAP_CHANNEL_DEAD_GROUP_POLICY_DROP)
		channel.dead_policy = MAP_DEAD_DROP;
	if (descriptor->update_policy == LTTNG_MAP_CHANNEL_UPDATE_POLICY_PER_RULE_MATCH)
		channel.update_policy = MAP_UPDATE_PER_RULE_MATCH;
	code = api_outcome(ctl_add_map_channel(session_name, &channel, &err), &err,
			   .exists = LTTNG_ERR_CHAN_EXIST, .domain = channel.domain);
	free(channel.name);
	return code;
}
