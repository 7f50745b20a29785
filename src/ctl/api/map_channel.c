#include "ctl/api/map_channel.h"

#include "ctl/api/values.h"
#include "ctl/triggers.h"

struct lttng_map_channel_set {
	struct list channels;
};

enum lttng_map_value_type api_export_value_type(enum map_value_type type)
{
	static const enum lttng_map_value_type types[] = {
		[MAP_VALUE_MAX] = LTTNG_MAP_VALUE_TYPE_SIGNED_INT_MAX,
		[MAP_VALUE_32] = LTTNG_MAP_VALUE_TYPE_SIGNED_INT_32,
		[MAP_VALUE_64] = LTTNG_MAP_VALUE_TYPE_SIGNED_INT_64,
	};

	return types[type];
}

struct map_contents *api_read_map(const char *session, enum lttng_map_channel_type type,
				  const char *channel, const struct map_extent *extent)
{
	struct error err;
	struct map_contents *contents =
		ctl_read_map(session, map_domain(type), channel, extent, &err);

	if (!contents)
		api_set_cause("%s", err.message);
	return contents;
}

void lttng_map_channel_destroy(struct lttng_map_channel *channel)
{
	if (!channel)
		return;
	free(channel->session);
	free(channel->settings.name);
	free(channel);
}

static struct lttng_map_channel *export_channel(const char *session,
						const struct map_channel *plain)
{
	const struct lttng_map_channel_descriptor settings = {
		.type = map_type(plain->domain),
		.value_type = api_export_value_type(plain->value_type),
		.max_key_count = plain->max_key_count,
		.update_policy = plain->update_policy == MAP_UPDATE_PER_EVENT
					 ? LTTNG_MAP_CHANNEL_UPDATE_POLICY_PER_EVENT
					 : LTTNG_MAP_CHANNEL_UPDATE_POLICY_PER_RULE_MATCH,
		.ownership = plain->ownership == MAP_PER_USER
				     ? LTTNG_MAP_CHANNEL_BUFFER_OWNERSHIP_PER_UID
				     : LTTNG_MAP_CHANNEL_BUFFER_OWNERSHIP_PER_PID,
		.dead_policy = plain->dead_policy == MAP_DEAD_DROP
				       ? LTTNG_MAP_CHANNEL_DEAD_GROUP_POLICY_DROP
				       : LTTNG_MAP_CHANNEL_DEAD_GROUP_POLICY_SUM_INTO_SHARED,
	};
	struct lttng_map_channel *channel = api_new(lttng_map_channel, NULL, settings);

	if (channel && api_keep_text(&channel->session, session) &&
	    api_keep_text(&channel->settings.name, plain->name))
		return channel;
	lttng_map_channel_destroy(channel);
	return NULL;
}

static struct lttng_map_channel_set *export_set(const struct session *session,
						enum trace_domain domain)
{
	struct lttng_map_channel_set *set = api_new(lttng_map_channel_set);
	const struct map_channel *plain;
	struct error err;

	list_for_each(plain, &session->map_channels) {
		struct lttng_map_channel *channel;

		if (plain->domain != domain)
			continue;
		channel = set ? export_channel(session->name, plain) : NULL;
		if (!channel || list_append(&set->channels, channel, &err)) {
			lttng_map_channel_destroy(channel);
			lttng_map_channel_set_destroy(set);
			return NULL;
		}
	}
	return set;
}

enum lttng_error_code lttng_session_list_map_channels(const char *session_name,
						      enum lttng_map_channel_type type,
						      struct lttng_map_channel_set **channels)
{
	struct session *session;
	enum lttng_error_code code;

	if (!give((unsigned int)type <= LTTNG_MAP_CHANNEL_TYPE_USER, channels, NULL))
		return api_bad_argument();
	code = api_get_session(session_name, &session);
	if (!session)
		return code;
	*channels = export_set(session, map_domain(type));
	session_free(session);
	return *channels ? LTTNG_OK : api_no_memory();
}

enum lttng_error_code lttng_session_get_map_channel_by_name(const char *session_name,
							    enum lttng_map_channel_type type,
							    const char *name,
							    struct lttng_map_channel **channel)
{
	const struct map_channel *plain;
	struct session *session;
	enum lttng_error_code code;

	if (!give(name && (unsigned int)type <= LTTNG_MAP_CHANNEL_TYPE_USER, channel, NULL))
		return api_bad_argument();
	code = api_get_session(session_name, &session);
	if (!session)
		return code;
	plain = map_channel_find(&session->map_channels, map_domain(type), name);
	*channel = plain ? export_channel(session_name, plain) : NULL;
	if (!plain)
		code = api_refuse(LTTNG_ERR_CHAN_NOT_FOUND,
				  "session `%s` has no map channel named `%.255s`", session_name,
				  name);
	else if (!*channel)
		code = api_no_memory();
	session_free(session);
	return code;
}

static enum lttng_map_channel_set_status set_status(bool is_valid)
{
	return is_valid ? LTTNG_MAP_CHANNEL_SET_STATUS_OK
			: LTTNG_MAP_CHANNEL_SET_STATUS_INVALID_PARAMETER;
}

enum lttng_map_channel_set_status
lttng_map_channel_set_get_count(const struct lttng_map_channel_set *set, uint64_t *count)
{
	return set_status(give(set, count, set->channels.count));
}

enum lttng_map_channel_set_status
lttng_map_channel_set_get_at_index(const struct lttng_map_channel_set *set, uint64_t index,
				   const struct lttng_map_channel **channel)
{
	return set_status(
		give(set && index < set->channels.count, channel, set->channels.items[index]));
}

void lttng_map_channel_set_destroy(struct lttng_map_channel_set *set)
{
	struct lttng_map_channel *channel;

	if (!set)
		return;
	list_for_each(channel, &set->channels)
		lttng_map_channel_destroy(channel);
	list_release(&set->channels, NULL);
	free(set);
}

enum lttng_map_channel_status lttng_map_channel_get_name(const struct lttng_map_channel *channel,
							 const char **name)
{
	return map_channel_status(give(channel, name, channel->settings.name));
}

enum lttng_map_channel_status lttng_map_channel_get_type(const struct lttng_map_channel *channel,
							 enum lttng_map_channel_type *type)
{
	return map_channel_status(give(channel, type, channel->settings.type));
}

enum lttng_map_channel_status
lttng_map_channel_get_value_type(const struct lttng_map_channel *channel,
				 enum lttng_map_value_type *type)
{
	return map_channel_status(give(channel, type, channel->settings.value_type));
}

enum lttng_map_channel_status
lttng_map_channel_get_max_key_count(const struct lttng_map_channel *channel, uint64_t *count)
{
	return map_channel_status(give(channel, count, channel->settings.max_key_count));
}

enum lttng_map_channel_status
lttng_map_channel_get_update_policy(const struct lttng_map_channel *channel,
				    enum lttng_map_channel_update_policy *policy)
{
	return map_channel_status(give(channel, policy, channel->settings.update_policy));
}

enum lttng_map_channel_status
lttng_map_channel_user_get_buffer_ownership(const struct lttng_map_channel *channel,
					    enum lttng_map_channel_buffer_ownership *ownership)
{
	return map_channel_status(
		give(map_is_in_user_space(channel), ownership, channel->settings.ownership));
}

enum lttng_map_channel_status
lttng_map_channel_user_get_dead_group_policy(const struct lttng_map_channel *channel,
					     enum lttng_map_channel_dead_group_policy *policy)
{
	return map_channel_status(give(channel && map_is_per_process(&channel->settings), policy,
				       channel->settings.dead_policy));
}
