/* The accessors of what a channel keeps in its extension. */
#include "ctl/api/channel.h"
#include "ctl/api/values.h"
#include "model/validate.h"

static enum lttng_error_code code(bool is_valid)
{
	return is_valid ? LTTNG_OK : api_bad_argument();
}

static enum lttng_channel_status status(bool is_valid)
{
	return is_valid ? LTTNG_CHANNEL_STATUS_OK : LTTNG_CHANNEL_STATUS_INVALID;
}

#define GET(channel, member, out) give(extension_of(channel), out, extension_of(channel)->member)
#define SET(channel, member, value) \
	(extension_of(channel) ? (extension_of(channel)->member = (value), true) : false)

static struct losses losses_of(const struct lttng_channel *channel)
{
	return extension_of(channel) ? extension_of(channel)->lost : (struct losses){ 0 };
}

int lttng_channel_get_discarded_event_count(const struct lttng_channel *channel, uint64_t *count)
{
	const struct losses lost = losses_of(channel);

	return api_int(code(give(channel, count, losses_total(&lost) - lost.overwritten)));
}

int lttng_channel_get_lost_packet_count(const struct lttng_channel *channel, uint64_t *count)
{
	return api_int(code(give(channel, count, losses_of(channel).overwritten)));
}

int lttng_channel_get_monitor_timer_interval(const struct lttng_channel *channel,
					     uint64_t *period_us)
{
	return api_int(code(GET(channel, monitor_timer_us, period_us)));
}

int lttng_channel_set_monitor_timer_interval(struct lttng_channel *channel, uint64_t period_us)
{
	return api_int(code(SET(channel, monitor_timer_us, period_us)));
}

enum lttng_channel_status
lttng_channel_get_watchdog_timer_interval(const struct lttng_channel *channel, uint64_t *period_us)
{
	return status(GET(channel, watchdog_timer_us, period_us));
}

enum lttng_channel_status lttng_channel_set_watchdog_timer_interval(struct lttng_channel *channel,
								    uint64_t period_us)
{
	return status(SET(channel, watchdog_timer_us, period_us));
}

int lttng_channel_get_blocking_timeout(const struct lttng_channel *channel, int64_t *timeout_us)
{
	return api_int(code(GET(channel, blocking_timeout_us, timeout_us)));
}

int lttng_channel_set_blocking_timeout(struct lttng_channel *channel, int64_t timeout_us)
{
	return api_int(code(timeout_us >= BLOCK_FOREVER && timeout_us <= CHANNEL_MAX_PERIOD_US &&
			    SET(channel, blocking_timeout_us, timeout_us)));
}

enum lttng_error_code
lttng_channel_get_allocation_policy(const struct lttng_channel *channel,
				    enum lttng_channel_allocation_policy *policy)
{
	return code(GET(channel, allocation, policy));
}

enum lttng_error_code
lttng_channel_set_allocation_policy(struct lttng_channel *channel,
				    enum lttng_channel_allocation_policy policy)
{
	return code((unsigned int)policy <= LTTNG_CHANNEL_ALLOCATION_POLICY_PER_CHANNEL &&
		    SET(channel, allocation, policy));
}

enum lttng_channel_status
lttng_channel_get_preallocation_policy(const struct lttng_channel *channel,
				       enum lttng_channel_preallocation_policy *policy)
{
	return status(GET(channel, preallocation, policy));
}

enum lttng_channel_status
lttng_channel_set_preallocation_policy(struct lttng_channel *channel,
				       enum lttng_channel_preallocation_policy policy)
{
	return status((unsigned int)policy <= LTTNG_CHANNEL_PREALLOCATION_POLICY_ON_DEMAND &&
		      SET(channel, preallocation, policy));
}

enum lttng_channel_status
lttng_channel_get_automatic_memory_reclamation_policy(const struct lttng_channel *channel,
						      uint64_t *older_than_us)
{
	if (extension_of(channel) && older_than_us && !extension_of(channel)->reclaims)
		return LTTNG_CHANNEL_STATUS_UNSET;
	return status(GET(channel, reclaim_age_us, older_than_us));
}

enum lttng_channel_status
lttng_channel_set_automatic_memory_reclamation_policy(struct lttng_channel *channel,
						      uint64_t older_than_us)
{
	return status(SET(channel, reclaims, true) && SET(channel, reclaim_age_us, older_than_us));
}
