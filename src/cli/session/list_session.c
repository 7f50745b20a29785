#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "base/units.h"
#include "cli/session/listing.h"
#include "cli/session/losses.h"
#include "cli/storage/limits.h"
#include "event/level.h"

/* The memory bar takes what the rest of its line leaves of the terminal, up to a point. */
#define BAR_MIN_COLUMNS 73
#define BAR_MAX_COLUMNS 100
#define BAR_LINE_OVERHEAD 52

static struct label format_period(const struct tree *tree, uint64_t us)
{
	static const struct {
		uint64_t us;
		const char *name;
	} units[] = { { 3600000000, "h" }, { 60000000, "m" }, { 1000000, "s" }, { 1000, "ms" } };
	struct label label = { "Inactive" };

	if (us)
		snprintf(label.text, sizeof(label.text), "%" PRIu64 " %s", us,
			 tree_glyph(tree, GLYPH_MICROSECONDS));
	for (size_t i = ARRAY_SIZE(units); i-- > 0 && us >= units[i].us;)
		snprintf(label.text, sizeof(label.text), "%.2f %s",
			 (double)us / (double)units[i].us, units[i].name);
	return label;
}

/* Appends `text` in quotes, after a comma if there is something before it. */
static const char *quote(struct buffer *out, const char *text)
{
	if (text)
		buffer_printf(out, "%s`%s`", out->size ? ", " : "", text);
	return out->data;
}

static void release_value(struct tree *tree, struct buffer *value)
{
	tree->text.failed |= value->failed;
	buffer_release(value);
}

static void list_conditions(struct tree *tree, const struct event_rule *rule)
{
	struct buffer filter = { 0 }, level = { 0 }, exclusions = { 0 };
	char *location = event_rule_is_probe(rule) ? probe_location_text(&rule->location) : NULL;
	const char *exclusion;

	if (rule->level_match != LEVEL_ANY)
		buffer_printf(&level, "%s %s (%d)",
			      rule->level_match == LEVEL_EXACTLY ? "Exactly" : "As severe as",
			      level_name(rule->level), rule->level);
	list_for_each(exclusion, &rule->exclusions)
		quote(&exclusions, exclusion);

	const struct property properties[] = {
		{ "Filter", quote(&filter, rule->filter) },
		{ "Log level", level.data },
		{ "Probe location", location },
		{ "Tracepoint name exclusions", exclusions.data },
	};

	tree_properties(tree, properties, ARRAY_SIZE(properties));
	tree->text.failed |= event_rule_is_probe(rule) && !location;
	free(location);
	release_value(tree, &filter);
	release_value(tree, &level);
	release_value(tree, &exclusions);
}

static void list_rule(struct tree *tree, const struct event_rule *rule)
{
	static const char *const kinds[] = {
		[RULE_KERNEL_TRACEPOINT] = "Tracepoint", [RULE_SYSCALL] = "Linux system call",
		[RULE_KERNEL_PROBE] = "Linux kprobe",	 [RULE_KERNEL_FUNCTION] = "Linux kretprobe",
		[RULE_USER_PROBE] = "Linux uprobe",	 [RULE_USER_FUNCTION] = "Linux uretprobe",
	};
	enum glyph bullet = rule->enabled ? GLYPH_ENABLED : GLYPH_DISABLED;

	buffer_printf(&tree->text, "Event rule `%s`", rule->pattern);
	if (kinds[rule->kind])
		tree_tag(tree, "%s", kinds[rule->kind]);
	if (rule->side)
		tree_tag(tree, "At %s", syscall_side_names[rule->side]);
	if (!rule->filter && !event_rule_is_probe(rule) && rule->level_match == LEVEL_ANY &&
	    !rule->exclusions.count) {
		tree_leaf(tree, bullet);
		return;
	}
	tree_open(tree, bullet);
	list_conditions(tree, rule);
	tree_close(tree);
}

static void list_settings(struct tree *tree, const struct channel *channel)
{
	const int64_t timeout = channel->blocking_timeout_us;
	const struct label wait = timeout == BLOCK_FOREVER ? (struct label){ "Infinite" }
							   : format_period(tree, (uint64_t)timeout);
	const struct disk_limits *limits = &channel->limits;
	const struct label file_count = format_count(limits->file_count),
			   file_size = format_size(limits->file_size);
	struct buffer bound = { 0 };
	char ring[128];

	limits_describe(channel, &bound);

	const struct property properties[] = {
		{ "Auto. memory reclaim policy", "None" },
		{ "Blocking timeout", timeout ? wait.text : NULL },
		{ "Loss mode", channel->loss_mode == LOSS_DISCARD ? "Discard newest event record"
								  : "Overwrite oldest sub-buffer" },
		{ "Max. size on disk", bound.data },
		{ "Max. trace file count", limits->file_count ? file_count.text : NULL },
		{ "Max. trace file size", limits->file_size ? file_size.text : NULL },
		{ "Preallocation policy", channel->is_on_demand ? "On demand" : "Preallocate" },
		{ "Ring buffer configuration", ring },
	};

	if (channel->domain == DOMAIN_KERNEL)
		snprintf(ring, sizeof(ring), "%" PRIu64 " sub-buffers of %s per CPU",
			 channel->subbuf_count, format_size(channel->subbuf_size).text);
	else
		snprintf(ring, sizeof(ring), "%" PRIu64 " sub-buffers of %s%s per %s",
			 channel->subbuf_count, format_size(channel->subbuf_size).text,
			 channel->allocation == BUFFERS_PER_CPU ? " per CPU," : "",
			 channel->ownership == BUFFERS_PER_USER ? "Unix user" : "process");
	tree_properties(tree, properties, ARRAY_SIZE(properties));
	release_value(tree, &bound);
}

static void list_timers(struct tree *tree, const struct channel *channel)
{
	const struct label monitor = format_period(tree, channel->monitor_timer_us);
	const struct label read = format_period(tree, channel->read_timer_us);
	const struct label flush = format_period(tree, channel->switch_timer_us);
	const struct label watchdog = format_period(tree, channel->watchdog_timer_us);
	const struct property properties[] = {
		{ "Monitor timer", monitor.text },
		{ "Read timer", read.text },
		{ "Switch timer", flush.text },
		{ "Watchdog timer", channel->domain == DOMAIN_USER ? watchdog.text : NULL },
	};

	buffer_puts(&tree->text, "Timer periods:");
	tree_open(tree, GLYPH_ITEM);
	tree_properties(tree, properties, ARRAY_SIZE(properties));
	tree_close(tree);
}

static void list_memory(struct tree *tree, const struct channel_stats *stats)
{
	buffer_puts(&tree->text, "Memory usage: ");
	if (tree->columns >= BAR_MIN_COLUMNS) {
		size_t width = MIN(tree->columns, BAR_MAX_COLUMNS) - BAR_LINE_OVERHEAD;
		uint64_t filled = width * stats->memory_used / stats->memory_size;

		buffer_puts(&tree->text, tree_glyph(tree, GLYPH_BAR_OPEN));
		for (size_t i = 0; i < width; i++)
			buffer_puts(&tree->text, tree_glyph(tree, i < filled ? GLYPH_BAR_FULL
									     : GLYPH_BAR_EMPTY));
		buffer_printf(&tree->text, "%s ", tree_glyph(tree, GLYPH_BAR_CLOSE));
	}
	buffer_printf(&tree->text, "%11s / %11s", format_size(stats->memory_used).text,
		      format_size(stats->memory_size).text);
	tree_leaf(tree, GLYPH_ITEM);
}

static void list_statistics(struct tree *tree, const struct channel_stats *stats)
{
	const struct label removed = format_count(stats->removed_events);
	const struct label skipped = format_count(stats->skipped);
	const struct label lost = format_count(losses_total(&stats->lost));
	const struct property properties[] = {
		{ "Discarded event records", lost.text },
		{ "Memory usage", stats->memory_size ? NULL : "None" },
		{ "Overwritten event records", stats->removed_events ? removed.text : NULL },
		{ LOSSES_SKIPPED_LABEL, stats->skipped ? skipped.text : NULL },
	};

	buffer_puts(&tree->text, "Statistics:");
	tree_open(tree, GLYPH_ITEM);
	tree_properties(tree, properties, ARRAY_SIZE(properties));
	if (stats->memory_size)
		list_memory(tree, stats);
	tree_close(tree);
}

static void list_channel(struct tree *tree, struct channel *channel)
{
	const struct event_rule *rule;

	buffer_printf(&tree->text, "Event record channel `%s`", channel->name);
	tree_tag(tree, "%zu event rule%s", channel->rules.count, plural(channel->rules.count));
	tree_open(tree, channel->enabled ? GLYPH_ENABLED : GLYPH_DISABLED);
	list_settings(tree, channel);
	list_contexts(tree, &channel->contexts);
	list_timers(tree, channel);
	list_statistics(tree, &channel->stats);
	listing_sort(&channel->rules);
	list_for_each(rule, &channel->rules)
		list_rule(tree, rule);
	tree_close(tree);
}

static void list_domain(struct tree *tree, struct session *session, enum trace_domain domain,
			enum listing_depth depth, struct listing_choice only)
{
	struct list *channels = &session->channels, *maps = &session->map_channels;
	const struct map_channel *map;
	struct channel *channel;
	size_t channel_count = session_channel_count(session, domain), map_count = 0;

	if (only.skips[domain] || !session_has_domain(session, domain))
		return;
	list_for_each(map, maps)
		map_count += map->domain == domain;
	buffer_printf(&tree->text, "Domain %s", domain_titles[domain]);
	tree_tag(tree, "%zu event record channel%s", channel_count, plural(channel_count));
	tree_tag(tree, "%zu map channel%s", map_count, plural(map_count));
	if (depth == LISTING_DOMAIN_TITLES) {
		tree_leaf(tree, GLYPH_ITEM);
		return;
	}
	tree_open(tree, GLYPH_ITEM);
	list_trackers(tree, domain,
		      domain == DOMAIN_KERNEL ? &session->kernel_trackers : &session->trackers);
	listing_sort(channels);
	list_for_each(channel, channels)
		if (depth == LISTING_CHANNELS && channel->domain == domain &&
		    listing_takes_channel(&only, channel))
			list_channel(tree, channel);
	listing_sort(maps);
	list_for_each(map, maps)
		if (depth == LISTING_CHANNELS && map->domain == domain &&
		    listing_takes_map(&only, map))
			list_map_channel(tree, map);
	tree_close(tree);
}

static const char *describe_schedules(const struct tree *tree,
				      const struct rotation_schedules *schedules,
				      struct buffer *out)
{
	if (schedules->period_us)
		buffer_printf(out, "Every %s", format_period(tree, schedules->period_us).text);
	if (schedules->size)
		buffer_printf(out, "%s reaching %s", out->size ? " or when" : "When",
			      format_size(schedules->size).text);
	return out->data;
}

static void list_properties(struct tree *tree, const struct session *session)
{
	const struct snapshot_output *target =
		session->snapshot_outputs.count ? session->snapshot_outputs.items[0] : NULL;
	const struct label live = format_period(tree, session->live_timer_us);
	struct buffer values[4] = { 0 };
	const struct property properties[] = {
		{ "Auto. rotation schedule",
		  describe_schedules(tree, &session->rotation_schedules, &values[0]) },
		{ "Clock", session->clock == SESSION_CLOCK_MONOTONIC ? "Monotonic" : NULL },
		{ "Default snapshot control URI", quote(&values[1], target ? target->path : NULL) },
		{ "Live timer period", session->live_timer_us ? live.text : NULL },
		{ "Output", quote(&values[2], session->output_path) },
		{ "Shared memory path", quote(&values[3], session->shm_path) },
		{ "Trace format", session->trace_format == TRACE_CTF_2 ? "CTF 2" : "CTF 1.8" },
	};

	tree_properties(tree, properties, ARRAY_SIZE(properties));
	for (size_t i = 0; i < ARRAY_SIZE(values); i++)
		release_value(tree, &values[i]);
}

void list_session(struct tree *tree, struct session *session, enum listing_depth depth,
		  struct listing_choice only)
{
	const time_t created = session->created;
	struct tm local = { 0 };
	char date[48];

	localtime_r(&created, &local);
	strftime(date, sizeof(date), "%Y-%m-%d @ %H:%M:%S", &local);
	buffer_printf(&tree->text, "Recording session `%s`", session->name);
	if (session->is_snapshot)
		tree_tag(tree, "Snapshot mode");
	tree_tag(tree, "Created: %s", date);
	tree_open(tree, session->active ? GLYPH_ACTIVE : GLYPH_INACTIVE);
	list_properties(tree, session);
	if (depth > LISTING_SESSION) {
		list_domain(tree, session, DOMAIN_KERNEL, depth, only);
		list_domain(tree, session, DOMAIN_USER, depth, only);
	}
	tree_close(tree);
}
