/* The channels that a session records to. Times are in microseconds. */
#ifndef SILLAGE_CTL_CHANNELS_H
#define SILLAGE_CTL_CHANNELS_H

#include <lttng/ctl/sessions.h>

enum lttng_event_output {
	LTTNG_EVENT_SPLICE = 0,
	LTTNG_EVENT_MMAP = 1
};

struct lttng_channel_attr {
	int overwrite;	      /* 1, 0, or -1 to overwrite only in snapshot mode */
	uint64_t subbuf_size; /* a power of two, from 4096 */
	uint64_t num_subbuf;  /* a power of two */
	unsigned int switch_timer_interval;
	unsigned int read_timer_interval;
	enum lttng_event_output output; /* must be LTTNG_EVENT_MMAP */
	uint64_t tracefile_size;
	uint64_t tracefile_count;
	unsigned int live_timer_interval;
	uint32_t align_to_64;
	union {
		uint64_t padding;
		void *ptr;
	} extended; /* zero in a structure of the caller's own */
	char padding[LTTNG_SYMBOL_NAME_LEN + 12];
};

struct lttng_channel {
	char name[LTTNG_SYMBOL_NAME_LEN]; /* empty for `channel0` */
	uint32_t enabled;
	struct lttng_channel_attr attr;
	char padding[16];
};

/* It has the defaults. The second function gives them to a zeroed structure. */
struct lttng_channel *lttng_channel_create(struct lttng_domain *domain);
void lttng_channel_set_default_attr(struct lttng_domain *domain, struct lttng_channel_attr *attr);
void lttng_channel_destroy(struct lttng_channel *channel);

/* Adds the channel or, if one of its name is disabled, enables that with the settings it has. */
int lttng_enable_channel(struct lttng_handle *handle, struct lttng_channel *channel);
int lttng_disable_channel(struct lttng_handle *handle, const char *name);
int lttng_list_channels(const struct lttng_handle *handle, struct lttng_channel **channels);

/* Events that found no room, were too large or could not be written. */
int lttng_channel_get_discarded_event_count(const struct lttng_channel *channel, uint64_t *count);
/* What overwrite mode lost. Sillage counts those events, where LTTng counts their packets. */
int lttng_channel_get_lost_packet_count(const struct lttng_channel *channel, uint64_t *count);

enum lttng_channel_status {
	LTTNG_CHANNEL_STATUS_OK = 0,
	LTTNG_CHANNEL_STATUS_UNSET = 1,
	LTTNG_CHANNEL_STATUS_INVALID = -1
};

enum lttng_channel_allocation_policy {
	LTTNG_CHANNEL_ALLOCATION_POLICY_PER_CPU = 0,
	LTTNG_CHANNEL_ALLOCATION_POLICY_PER_CHANNEL = 1
};

enum lttng_channel_preallocation_policy {
	LTTNG_CHANNEL_PREALLOCATION_POLICY_PREALLOCATE = 0,
	LTTNG_CHANNEL_PREALLOCATION_POLICY_ON_DEMAND = 1
};

/* These need a channel from lttng_channel_create() or lttng_list_channels(). */
int lttng_channel_get_monitor_timer_interval(const struct lttng_channel *channel,
					     uint64_t *period_us);
int lttng_channel_set_monitor_timer_interval(struct lttng_channel *channel, uint64_t period_us);
enum lttng_channel_status
lttng_channel_get_watchdog_timer_interval(const struct lttng_channel *channel, uint64_t *period_us);
enum lttng_channel_status lttng_channel_set_watchdog_timer_interval(struct lttng_channel *channel,
								    uint64_t period_us);
/* 0 never waits for room, and -1 waits for ever. */
int lttng_channel_get_blocking_timeout(const struct lttng_channel *channel, int64_t *timeout_us);
int lttng_channel_set_blocking_timeout(struct lttng_channel *channel, int64_t timeout_us);
enum lttng_error_code
lttng_channel_get_allocation_policy(const struct lttng_channel *channel,
				    enum lttng_channel_allocation_policy *policy);
enum lttng_error_code
lttng_channel_set_allocation_policy(struct lttng_channel *channel,
				    enum lttng_channel_allocation_policy policy);
enum lttng_channel_status
lttng_channel_get_preallocation_policy(const struct lttng_channel *channel,
				       enum lttng_channel_preallocation_policy *policy);
enum lttng_channel_status
lttng_channel_set_preallocation_policy(struct lttng_channel *channel,
				       enum lttng_channel_preallocation_policy policy);
/* Enabling a channel that has this policy is not supported. */
enum lttng_channel_status
lttng_channel_get_automatic_memory_reclamation_policy(const struct lttng_channel *channel,
						      uint64_t *older_than_us);
enum lttng_channel_status
lttng_channel_set_automatic_memory_reclamation_policy(struct lttng_channel *channel,
						      uint64_t older_than_us);

#endif
