/*
 * A recording session and its parts, as plain data. The daemon holds the true ones; clients get
 * copies. Strings and list items are owned by the structure that holds them.
 */
#pragma once

#include <sillage/abi.h>
#include <stdbool.h>
#include <stdint.h>

#include "model/context.h"
#include "model/location.h"
#include "model/map.h"
#include "model/relay_url.h"
#include "model/schema.h"
#include "model/storage.h"
#include "model/tracker.h"

enum level_match {
	LEVEL_ANY,
	LEVEL_AT_LEAST,
	LEVEL_EXACTLY
};

enum rule_kind {
	RULE_USER_TRACEPOINT,
	/* The rest are in the kernel domain, and have no exclusions and no level. */
	RULE_KERNEL_TRACEPOINT,
	RULE_SYSCALL, /* the pattern is for the bare name: "read" */
	/* The rest are probes: they have a location, and the pattern is the name of their event. */
	RULE_KERNEL_PROBE,
	RULE_KERNEL_FUNCTION, /* NAME_entry and NAME_exit */
	RULE_USER_PROBE,      /* a function's entry or, with a provider, USDT notes */
	RULE_USER_FUNCTION    /* NAME_entry with the arguments, and NAME_exit with the result */
};

#define RULE_KIND_BIT(kind) (1U << (kind))

enum syscall_side {
	SYSCALL_ENTRY_AND_EXIT,
	SYSCALL_ENTRY,
	SYSCALL_EXIT
};

/* Which events are meant. */
struct event_rule {
	char *pattern;
	struct list exclusions; /* of patterns */
	enum level_match level_match;
	int32_t level;
	char *filter; /* or NULL */
	bool enabled;
	enum rule_kind kind;
	enum syscall_side side;
	struct probe_location location;
};

/* Events that were fired and are not in the trace, by cause. */
struct losses {
	uint64_t buffer_full;
	uint64_t too_large;
	uint64_t overwritten;
	uint64_t unwritable;
};

struct channel_stats {
	uint64_t recorded;
	uint64_t bytes_written;
	struct losses lost;
	uint64_t skipped; /* by the kernel, before filters and trackers: the most that was missed */
	uint64_t removed_events, removed_bytes; /* of those, by the limits on disk */
	uint64_t in_transit;  /* of the recorded, those that a relay has yet to confirm */
	uint64_t unconfirmed; /* of the unwritable, those that a relay was sent, and may have */
	uint64_t memory_used, memory_size; /* of the buffers; both 0 while there are none */
};

enum loss_mode {
	LOSS_DISCARD,
	LOSS_OVERWRITE
};

enum buffer_ownership {
	BUFFERS_PER_USER,
	BUFFERS_PER_PROCESS
};

enum buffer_allocation {
	BUFFERS_PER_CPU,
	BUFFERS_PER_CHANNEL
};

#define BLOCK_FOREVER (-1)

struct channel {
	char *name;
	bool enabled;
	enum loss_mode loss_mode;
	uint64_t subbuf_size;  /* a power of two */
	uint64_t subbuf_count; /* a power of two */
	int64_t blocking_timeout_us;
	uint64_t switch_timer_us; /* how often a part-filled sub-buffer is written; 0 for never */
	uint64_t read_timer_us;	  /* how often the consumer looks; 0 to have writers wake it */
	uint64_t monitor_timer_us;
	uint64_t watchdog_timer_us;
	struct disk_limits limits;
	enum buffer_ownership ownership;
	enum buffer_allocation allocation;
	bool is_on_demand;    /* pages are found as they are first written, not at the start */
	struct list contexts; /* of struct channel_context */
	struct list rules;    /* of struct event_rule */
	struct channel_stats stats;
	enum trace_domain domain; /* that of its rules too */
};

/* The default for the buffers of processes, which are many. */
#define SUBBUF_PROCESS_SIZE (16 << 10)
#define SUBBUF_MIN_SIZE 4096ULL
/* Of the sub-buffers of one CPU, together. */
#define CHANNEL_MAX_RING_SIZE (1ULL << 31)

enum trace_format {
	TRACE_CTF_1_8,
	TRACE_CTF_2
};

/* Automatic is the scaled time-stamp counter where the kernel itself relies on it. */
enum session_clock {
	SESSION_CLOCK_AUTO,
	SESSION_CLOCK_MONOTONIC
};

struct session {
	char *name;
	char *output_path; /* absolute, or a relay's URL; NULL for a session that writes nothing */
	uint64_t live_timer_us; /* how often a relay's viewers get what is new; 0 if not live */
	enum trace_format trace_format;
	enum session_clock clock;
	bool is_snapshot; /* events stay in the buffers, and only snapshots are written */
	char *shm_path;	  /* absolute; where buffers outlive a crash, or NULL */
	struct list snapshot_outputs; /* of struct snapshot_output; at most one */
	struct rotation_schedules rotation_schedules;
	uint32_t owner;
	int64_t created; /* seconds since the epoch */
	bool active;
	bool was_started;
	struct list trackers;	     /* of struct process_tracker */
	struct list kernel_trackers; /* the same, for the kernel domain */
	struct list channels;	     /* of struct channel, in both domains */
	struct list map_channels;    /* of struct map_channel */

	uint32_t last_snapshot_output; /* the highest id that an output has had */
	uint64_t snapshot_count;
	struct archive last_archive; /* its path is NULL if there was none */
	char *rotation_error;	     /* why the latest scheduled one failed, or NULL */
	char *output_error;	     /* why part of the trace could not be written, or NULL */
	uint64_t unplanned;	     /* firings in apps that could not reach the daemon in time */
};

#define DEFAULT_CHANNEL_NAME "channel0"

extern const struct schema event_rule_schema, channel_schema, session_schema;
/* As the command line spells them, in the order of their enumerations, up to NULL. */
extern const char *const trace_format_names[], *const session_clock_names[];
extern const char *const buffer_ownership_names[], *const buffer_allocation_names[];

extern const char *const rule_kind_names[], *const syscall_side_names[];

extern const struct channel channel_defaults, kernel_channel_defaults; /* without a name */

/* These have LTTng's defaults, and return NULL when memory runs out. */
struct session *session_create(const char *name);
struct channel *channel_create(const char *name);
struct channel *kernel_channel_create(const char *name);
struct event_rule *event_rule_create(const char *pattern);

/* These accept NULL. */
void session_free(struct session *session);
void channel_free(struct channel *channel);

struct channel *session_find_channel(const struct session *session, enum trace_domain domain,
				     const char *name);
/* The same, where a missing channel is an error. */
struct channel *session_require_channel(const struct session *session, enum trace_domain domain,
					const char *name, struct error *err);
size_t session_channel_count(const struct session *session, enum trace_domain domain);
/* Whether it has a channel, a map channel or a tracker in the domain. */
bool session_has_domain(const struct session *session, enum trace_domain domain);
/* That of its first user-space channel, which stands for the domain's where LTTng wants one. */
enum buffer_ownership session_buffer_ownership(const struct session *session);
/* The events that its relay has yet to confirm. */
uint64_t session_in_transit(const struct session *session);
int session_require_snapshot_mode(const struct session *session, struct error *err);

/* Exclusions are a set: they are kept sorted, so that equal rules compare equal. */
int event_rule_exclude(struct event_rule *rule, const char *pattern, struct error *err);
/* Whether the pattern, exclusions and level of the rule take the class of an app. */
bool event_rule_matches(const struct event_rule *rule, const struct sillage_class *class);

static inline enum trace_domain event_rule_domain(const struct event_rule *rule)
{
	return rule->kind == RULE_USER_TRACEPOINT ? DOMAIN_USER : DOMAIN_KERNEL;
}

static inline bool event_rule_is_probe(const struct event_rule *rule)
{
	return rule->kind >= RULE_KERNEL_PROBE;
}

static inline uint64_t losses_total(const struct losses *lost)
{
	return lost->buffer_full + lost->too_large + lost->overwritten + lost->unwritable;
}
