#pragma once

#include <lttng/lttng.h>

#include "model/session.h"

/* What `struct lttng_channel` has no member for. */
struct channel_extension {
	int64_t blocking_timeout_us;
	uint64_t monitor_timer_us, watchdog_timer_us;
	enum lttng_channel_allocation_policy allocation;
	enum lttng_channel_preallocation_policy preallocation;
	bool reclaims;
	uint64_t reclaim_age_us;
	struct losses lost;
};

static inline struct channel_extension *extension_of(const struct lttng_channel *channel)
{
	return channel ? channel->attr.extended.ptr : NULL;
}

/*
 * The daemon adds a missing channel with buffers for each user. Where the handle asks for others,
 * this adds the channel first. A NULL name is the default one.
 */
enum lttng_error_code api_prepare_channel(const struct lttng_handle *handle, const char *name);

/* To LTTng, an empty name is no name. */
static inline const char *api_channel_name(const char *name)
{
	return name && *name ? name : NULL;
}
