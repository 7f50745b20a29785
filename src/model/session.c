#include "model/session.h"

#include <string.h>

#include "base/glob.h"

static const char *const level_match_names[] = { "any", "at-least", "exactly", NULL };
static const char *const loss_mode_names[] = { "discard", "overwrite", NULL };
const char *const domain_names[] = { "user", "kernel", NULL };
const char *const domain_titles[] = { "User space", "Linux kernel" };
const char *const rule_kind_names[] = { "user:tracepoint",  "kernel:tracepoint",
					"kernel:syscall",   "kernel:kprobe",
					"kernel:kretprobe", "kernel:uprobe",
					"kernel:uretprobe", NULL };
const char *const syscall_side_names[] = { "entry+exit", "entry", "exit", NULL };
const char *const trace_format_names[] = { "ctf-1.8", "ctf-2", NULL };
const char *const session_clock_names[] = { "auto", "monotonic", NULL };
const char *const buffer_ownership_names[] = { "user", "process", NULL };
const char *const buffer_allocation_names[] = { "per-cpu", "per-channel", NULL };

static const struct schema_field event_rule_fields[] = {
	SCHEMA_FIELD(event_rule, pattern, SCHEMA_TEXT, .is_required = true),
	SCHEMA_FIELD(event_rule, exclusions, SCHEMA_TEXT, .is_list = true),
	SCHEMA_FIELD(event_rule, level_match, SCHEMA_CHOICE, .choices = level_match_names),
	SCHEMA_FIELD(event_rule, level, SCHEMA_NUMBER),
	SCHEMA_FIELD(event_rule, filter, SCHEMA_TEXT),
	SCHEMA_FIELD(event_rule, enabled, SCHEMA_BOOL, .is_state = true),
	SCHEMA_FIELD(event_rule, kind, SCHEMA_CHOICE, .choices = rule_kind_names),
	SCHEMA_FIELD(event_rule, side, SCHEMA_CHOICE, .choices = syscall_side_names),
	SCHEMA_FIELD(event_rule, location, SCHEMA_INLINE, &probe_location_schema),
};
const struct schema event_rule_schema = SCHEMA(event_rule);

static const struct schema_field losses_fields[] = {
	SCHEMA_FIELD(losses, buffer_full, SCHEMA_NUMBER),
	SCHEMA_FIELD(losses, too_large, SCHEMA_NUMBER),
	SCHEMA_FIELD(losses, overwritten, SCHEMA_NUMBER),
	SCHEMA_FIELD(losses, unwritable, SCHEMA_NUMBER),
};
static const struct schema losses_schema = SCHEMA(losses);

static const struct schema_field channel_stats_fields[] = {
	SCHEMA_FIELD(channel_stats, recorded, SCHEMA_NUMBER),
	SCHEMA_FIELD(channel_stats, bytes_written, SCHEMA_NUMBER),
	SCHEMA_FIELD(channel_stats, lost, SCHEMA_INLINE, &losses_schema),
	SCHEMA_FIELD(channel_stats, skipped, SCHEMA_NUMBER),
	SCHEMA_FIELD(channel_stats, removed_events, SCHEMA_NUMBER),
	SCHEMA_FIELD(channel_stats, removed_bytes, SCHEMA_NUMBER),
	SCHEMA_FIELD(channel_stats, in_transit, SCHEMA_NUMBER),
	SCHEMA_FIELD(channel_stats, unconfirmed, SCHEMA_NUMBER),
	SCHEMA_FIELD(channel_stats, memory_used, SCHEMA_NUMBER),
	SCHEMA_FIELD(channel_stats, memory_size, SCHEMA_NUMBER),
};
static const struct schema channel_stats_schema = SCHEMA(channel_stats);

static const struct schema_field channel_fields[] = {
	SCHEMA_FIELD(channel, name, SCHEMA_TEXT, .is_required = true),
	SCHEMA_FIELD(channel, enabled, SCHEMA_BOOL, .is_state = true),
	SCHEMA_FIELD(channel, loss_mode, SCHEMA_CHOICE, .choices = loss_mode_names),
	SCHEMA_FIELD(channel, subbuf_size, SCHEMA_NUMBER),
	SCHEMA_FIELD(channel, subbuf_count, SCHEMA_NUMBER),
	SCHEMA_FIELD(channel, blocking_timeout_us, SCHEMA_NUMBER),
	SCHEMA_FIELD(channel, switch_timer_us, SCHEMA_NUMBER),
	SCHEMA_FIELD(channel, read_timer_us, SCHEMA_NUMBER),
	SCHEMA_FIELD(channel, monitor_timer_us, SCHEMA_NUMBER),
	SCHEMA_FIELD(channel, watchdog_timer_us, SCHEMA_NUMBER),
	SCHEMA_FIELD(channel, limits, SCHEMA_INLINE, &disk_limits_schema),
	SCHEMA_FIELD(channel, ownership, SCHEMA_CHOICE, .choices = buffer_ownership_names),
	SCHEMA_FIELD(channel, allocation, SCHEMA_CHOICE, .choices = buffer_allocation_names),
	SCHEMA_FIELD(channel, is_on_demand, SCHEMA_BOOL),
	SCHEMA_FIELD(channel, contexts, SCHEMA_OBJECT, &channel_context_schema, .is_list = true,
		     .is_state = true),
	SCHEMA_FIELD(channel, rules, SCHEMA_OBJECT, &event_rule_schema, .is_list = true,
		     .is_state = true),
	SCHEMA_FIELD(channel, stats, SCHEMA_INLINE, &channel_stats_schema, .is_state = true),
	SCHEMA_FIELD(channel, domain, SCHEMA_CHOICE, .choices = domain_names),
};
const struct schema channel_schema = SCHEMA(channel);

static const struct schema_field session_fields[] = {
	SCHEMA_FIELD(session, name, SCHEMA_TEXT, .is_required = true),
	SCHEMA_FIELD(session, output_path, SCHEMA_TEXT),
	SCHEMA_FIELD(session, live_timer_us, SCHEMA_NUMBER),
	SCHEMA_FIELD(session, trace_format, SCHEMA_CHOICE, .choices = trace_format_names),
	SCHEMA_FIELD(session, clock, SCHEMA_CHOICE, .choices = session_clock_names),
	SCHEMA_FIELD(session, is_snapshot, SCHEMA_BOOL),
	SCHEMA_FIELD(session, shm_path, SCHEMA_TEXT),
	SCHEMA_FIELD(session, snapshot_outputs, SCHEMA_OBJECT, &snapshot_output_schema,
		     .is_list = true),
	SCHEMA_FIELD(session, rotation_schedules, SCHEMA_INLINE, &rotation_schedules_schema),
	SCHEMA_FIELD(session, owner, SCHEMA_NUMBER, .is_state = true),
	SCHEMA_FIELD(session, created, SCHEMA_NUMBER, .is_state = true),
	SCHEMA_FIELD(session, active, SCHEMA_BOOL, .is_state = true),
	SCHEMA_FIELD(session, was_started, SCHEMA_BOOL, .is_state = true),
	SCHEMA_FIELD(session, trackers, SCHEMA_OBJECT, &process_tracker_schema, .is_list = true),
	SCHEMA_FIELD(session, kernel_trackers, SCHEMA_OBJECT, &process_tracker_schema,
		     .is_list = true),
	SCHEMA_FIELD(session, channels, SCHEMA_OBJECT, &channel_schema, .is_list = true),
	SCHEMA_FIELD(session, map_channels, SCHEMA_OBJECT, &map_channel_schema, .is_list = true),
	SCHEMA_FIELD(session, last_snapshot_output, SCHEMA_NUMBER, .is_state = true),
	SCHEMA_FIELD(session, snapshot_count, SCHEMA_NUMBER, .is_state = true),
	SCHEMA_FIELD(session, last_archive, SCHEMA_INLINE, &archive_schema, .is_state = true),
	SCHEMA_FIELD(session, rotation_error, SCHEMA_TEXT, .is_state = true),
	SCHEMA_FIELD(session, output_error, SCHEMA_TEXT, .is_state = true),
	SCHEMA_FIELD(session, unplanned, SCHEMA_NUMBER, .is_state = true),
};
const struct schema session_schema = SCHEMA(session);

struct session *session_create(const char *name)
{
	const struct session defaults = { .name = (char *)name };
	struct error ignored;

	return schema_copy(&session_schema, &defaults, &ignored);
}

const struct channel channel_defaults = {
	.enabled = true,
	.subbuf_size = 512 << 10,
	.subbuf_count = 4,
	.monitor_timer_us = 1000000,
	.watchdog_timer_us = 2000000,
};

const struct channel kernel_channel_defaults = {
	.enabled = true,
	.subbuf_size = 1 << 20,
	.subbuf_count = 4,
	.monitor_timer_us = 1000000,
	.domain = DOMAIN_KERNEL,
};

static struct channel *copy_named(struct channel channel, const char *name)
{
	struct error ignored;

	channel.name = (char *)name;
	return schema_copy(&channel_schema, &channel, &ignored);
}

struct channel *channel_create(const char *name)
{
	return copy_named(channel_defaults, name);
}

struct channel *kernel_channel_create(const char *name)
{
	return copy_named(kernel_channel_defaults, name);
}

struct event_rule *event_rule_create(const char *pattern)
{
	const struct event_rule defaults = { .pattern = (char *)pattern, .enabled = true };
	struct error ignored;

	return schema_copy(&event_rule_schema, &defaults, &ignored);
}

void session_free(struct session *session)
{
	schema_free(&session_schema, session);
}

void channel_free(struct channel *channel)
{
	schema_free(&channel_schema, channel);
}

struct channel *session_find_channel(const struct session *session, enum trace_domain domain,
				     const char *name)
{
	struct channel *channel;

	list_for_each(channel, &session->channels)
		if (channel->domain == domain && !strcmp(channel->name, name))
			return channel;
	return NULL;
}

struct channel *session_require_channel(const struct session *session, enum trace_domain domain,
					const char *name, struct error *err)
{
	struct channel *channel = session_find_channel(session, domain, name);

	if (!channel)
		error_format(err, ENOENT, "session `%s` has no %schannel named `%.255s`",
			     session->name, domain_adjective(domain), name);
	return channel;
}

size_t session_channel_count(const struct session *session, enum trace_domain domain)
{
	const struct channel *channel;
	size_t count = 0;

	list_for_each(channel, &session->channels)
		count += channel->domain == domain;
	return count;
}

bool session_has_domain(const struct session *session, enum trace_domain domain)
{
	const struct map_channel *map;

	list_for_each(map, &session->map_channels)
		if (map->domain == domain)
			return true;
	return session_channel_count(session, domain) ||
	       (domain == DOMAIN_KERNEL ? session->kernel_trackers : session->trackers).count;
}

enum buffer_ownership session_buffer_ownership(const struct session *session)
{
	const struct channel *channel;

	list_for_each(channel, &session->channels)
		if (channel->domain == DOMAIN_USER)
			return channel->ownership;
	return BUFFERS_PER_USER;
}

uint64_t session_in_transit(const struct session *session)
{
	const struct channel *channel;
	uint64_t count = 0;

	list_for_each(channel, &session->channels)
		count += channel->stats.in_transit;
	return count;
}

int session_require_snapshot_mode(const struct session *session, struct error *err)
{
	if (session->is_snapshot)
		return 0;
	return error_set(err, EINVAL,
			 "session `%s` is not in snapshot mode\n"
			 "Create one that is: `sillage create --snapshot`.",
			 session->name);
}

int event_rule_exclude(struct event_rule *rule, const char *pattern, struct error *err)
{
	struct list *set = &rule->exclusions;
	size_t place = 0;
	void *copy;

	while (place < set->count && strcmp(set->items[place], pattern) < 0)
		place++;
	if (place < set->count && !strcmp(set->items[place], pattern))
		return 0;
	if (schema_append_text(set, pattern, err))
		return -1;
	copy = set->items[set->count - 1];
	memmove(&set->items[place + 1], &set->items[place],
		(set->count - 1 - place) * sizeof(void *));
	set->items[place] = copy;
	return 0;
}

bool event_rule_matches(const struct event_rule *rule, const struct sillage_class *class)
{
	const char *exclusion;

	/* The more severe the level, the lower its number. */
	if (rule->kind != RULE_USER_TRACEPOINT ||
	    (rule->level_match == LEVEL_AT_LEAST && class->level > rule->level) ||
	    (rule->level_match == LEVEL_EXACTLY && class->level != rule->level) ||
	    !glob_match(rule->pattern, class->name))
		return false;
	list_for_each(exclusion, &rule->exclusions)
		if (glob_match(exclusion, class->name))
			return false;
	return true;
}
