#pragma once

#include <lttng/lttng.h>

#include "model/map.h"

/* A map channel's settings, in the API's terms. */
struct lttng_map_channel_descriptor {
	char *name; /* or NULL */
	enum lttng_map_channel_type type;
	enum lttng_map_value_type value_type;
	uint64_t max_key_count;
	enum lttng_map_channel_update_policy update_policy;
	enum lttng_map_channel_buffer_ownership ownership;
	enum lttng_map_channel_dead_group_policy dead_policy;
};

/* It holds no counter: each read asks the daemon. */
struct lttng_map_channel {
	char *session;
	struct lttng_map_channel_descriptor settings;
};

static inline enum trace_domain map_domain(enum lttng_map_channel_type type)
{
	return type == LTTNG_MAP_CHANNEL_TYPE_KERNEL ? DOMAIN_KERNEL : DOMAIN_USER;
}

static inline enum lttng_map_channel_type map_type(enum trace_domain domain)
{
	return domain == DOMAIN_KERNEL ? LTTNG_MAP_CHANNEL_TYPE_KERNEL
				       : LTTNG_MAP_CHANNEL_TYPE_USER;
}

static inline bool map_is_in_user_space(const struct lttng_map_channel *channel)
{
	return channel && channel->settings.type == LTTNG_MAP_CHANNEL_TYPE_USER;
}

static inline bool map_is_per_process(const struct lttng_map_channel_descriptor *settings)
{
	return settings && settings->ownership == LTTNG_MAP_CHANNEL_BUFFER_OWNERSHIP_PER_PID;
}

static inline enum lttng_map_channel_status map_channel_status(bool is_valid)
{
	return is_valid ? LTTNG_MAP_CHANNEL_STATUS_OK : LTTNG_MAP_CHANNEL_STATUS_INVALID_PARAMETER;
}

/* The type of a channel or of a group. */
enum lttng_map_value_type api_export_value_type(enum map_value_type type);
/* What the channel holds now, for schema_free(); or NULL. */
struct map_contents *api_read_map(const char *session, enum lttng_map_channel_type type,
				  const char *channel, const struct map_extent *extent);
