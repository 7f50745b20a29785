/* The format wants the samples of a metric together, so there is one walk for each metric. */
#include "analysis/maps/prometheus.h"

#include <stdlib.h>
#include <unistr.h>

#include "analysis/render.h"

struct writer {
	const struct metrics *metrics;
	struct outlet *outlet;
	const struct metric *metric;
	bool has_heading;
	struct buffer labels; /* of the next sample, each after a comma */
};

struct metric {
	const char *name, *help; /* counters are those whose name ends in _total */
	/* One of these gives its samples. */
	uint64_t (*of_session)(const struct session *session);
	void (*of_channel)(struct writer *writer, const struct channel_stats *stats);
	uint64_t (*of_map)(const struct session_reading *reading, const struct map_channel *map);
	int (*of_contents)(struct writer *writer, const struct map_contents *contents,
			   struct error *err);
	uint64_t (*of_trigger)(const struct trigger *trigger);
};

/*
 * A value must be UTF-8, and two series must not have the same ones. So a byte that is not UTF-8
 * becomes U+FFFD and its two digits, and so do those of a real U+FFFD.
 */
static void add_label(struct buffer *labels, const char *name, const char *value)
{
	buffer_printf(labels, ",%s=\"", name);
	for (struct bytes rest = text_bytes(value); rest.size;) {
		ucs4_t character;
		const size_t size = (size_t)u8_mbtouc(&character, rest.data, rest.size);
		const uint8_t *bytes = bytes_take(&rest, size);

		if (character == 0xfffd)
			for (size_t i = 0; i < size; i++)
				buffer_printf(labels, "\ufffd%02x", bytes[i]);
		else if (character == '\n')
			buffer_puts(labels, "\\n");
		else if (character == '"' || character == '\\')
			buffer_printf(labels, "\\%c", (char)character);
		else
			buffer_append(labels, bytes, size);
	}
	buffer_puts(labels, "\"");
}

static void add_number_label(struct buffer *labels, const char *name, uint64_t value)
{
	buffer_printf(labels, ",%s=\"%ju\"", name, (uintmax_t)value);
}

static void sample(struct writer *writer, uint64_t value)
{
	struct buffer *out = &writer->outlet->text;
	const char *name = writer->metric->name;

	if (!writer->has_heading)
		buffer_printf(out, "# HELP %s %s\n# TYPE %s %s\n", name, writer->metric->help, name,
			      strcmp(strrchr(name, '_'), "_total") ? "gauge" : "counter");
	writer->has_heading = true;
	if (writer->labels.failed)
		return;
	buffer_puts(out, name);
	buffer_puts(out, "{");
	buffer_append(out, writer->labels.data + 1, writer->labels.size - 1);
	buffer_puts(out, "} ");
	render_unsigned(out, value);
	buffer_puts(out, "\n");
}

static void sample_with(struct writer *writer, const char *label, const char *text, uint64_t value)
{
	const size_t common = writer->labels.size;

	add_label(&writer->labels, label, text);
	sample(writer, value);
	buffer_truncate(&writer->labels, common);
}

static int drain(struct writer *writer, struct error *err)
{
	return writer->outlet->open ? outlet_drain(writer->outlet, err) : 0;
}

/* Counts that leave with their process would make a sum go down, which reads as a restart. */
static bool stands_apart(const struct map_contents *contents, const struct map_group *group)
{
	return contents->channel.dead_policy == MAP_DEAD_DROP && group->type == MAP_GROUP_PROCESS;
}

static void add_group(const struct map_group *group, uint64_t *sums)
{
	const struct map_partition *partition;

	list_for_each(partition, &group->partitions) {
		size_t count;
		const struct map_value *values = map_values(partition, &count);

		for (size_t i = 0; i < count; i++)
			sums[values[i].key] += (uint64_t)values[i].value;
	}
}

/* Leaves zeros in `sums`. */
static int write_sums(struct writer *writer, const struct map_contents *contents, uint64_t *sums,
		      bool with_zeros, struct error *err)
{
	/* The sum wraps around to zero as a whole, which Prometheus takes in its stride. */
	const uint64_t mask =
		contents->channel.value_type == MAP_VALUE_32 ? UINT32_MAX : UINT64_MAX;
	const char *key = contents->keys.data;

	for (size_t i = 0; i < contents->channel.stats.key_count; i++, key += strlen(key) + 1) {
		if (sums[i] || with_zeros)
			sample_with(writer, "key", key, sums[i] & mask);
		sums[i] = 0;
		if (drain(writer, err))
			return -1;
	}
	return 0;
}

static int by_owner(const void *left, const void *right)
{
	const struct map_group *one = *(void *const *)left, *other = *(void *const *)right;

	return (one->owner_id > other->owner_id) - (one->owner_id < other->owner_id);
}

/* Processes of different namespaces may have one id, and must then be one series. */
static int write_processes(struct writer *writer, const struct map_contents *contents,
			   struct list *groups, uint64_t *sums, struct error *err)
{
	const size_t common = writer->labels.size;

	if (groups->count)
		qsort(groups->items, groups->count, sizeof(*groups->items), by_owner);
	for (size_t i = 0; i < groups->count; i++) {
		const struct map_group *group = groups->items[i];

		add_group(group, sums);
		if (i + 1 < groups->count && !by_owner(&groups->items[i], &groups->items[i + 1]))
			continue;
		add_number_label(&writer->labels, "pid", group->owner_id);
		if (write_sums(writer, contents, sums, false, err))
			return -1;
		buffer_truncate(&writer->labels, common);
	}
	return 0;
}

static int increments(struct writer *writer, const struct map_contents *contents, struct error *err)
{
	uint64_t *sums = calloc(contents->channel.stats.key_count + 1, sizeof(*sums));
	struct list processes = { 0 };
	struct map_group *group;
	int result = 0;

	if (!sums)
		return error_no_memory(err);
	list_for_each(group, &contents->groups) {
		if (stands_apart(contents, group))
			result |= list_append(&processes, group, err);
		else
			add_group(group, sums);
	}
	if (result || write_sums(writer, contents, sums, true, err) ||
	    write_processes(writer, contents, &processes, sums, err))
		result = -1;
	list_release(&processes, NULL);
	free(sums);
	return result;
}

static uint64_t missed(const struct session_reading *reading UNUSED, const struct map_channel *map)
{
	return map->stats.uncounted;
}

static uint64_t map_skipped(const struct session_reading *reading UNUSED,
			    const struct map_channel *map)
{
	return map->stats.skipped;
}

static uint64_t keys(const struct session_reading *reading UNUSED, const struct map_channel *map)
{
	return map->stats.key_count;
}

static uint64_t max_keys(const struct session_reading *reading UNUSED,
			 const struct map_channel *map)
{
	return map->max_key_count;
}

static uint64_t omitted(const struct session_reading *reading, const struct map_channel *map)
{
	const struct map_contents *contents;

	list_for_each(contents, &reading->maps)
		if (contents->channel.domain == map->domain &&
		    !strcmp(contents->channel.name, map->name))
			return 0;
	return 1;
}

static void recorded(struct writer *writer, const struct channel_stats *stats)
{
	/* What a relay has yet to confirm may still be lost, and a counter never goes back. */
	sample(writer, stats->recorded - stats->in_transit);
}

static void written(struct writer *writer, const struct channel_stats *stats)
{
	sample(writer, stats->bytes_written);
}

static void lost(struct writer *writer, const struct channel_stats *stats)
{
	sample_with(writer, "cause", "buffer_full", stats->lost.buffer_full);
	sample_with(writer, "cause", "too_large", stats->lost.too_large);
	sample_with(writer, "cause", "overwritten", stats->lost.overwritten);
	sample_with(writer, "cause", "unwritable", stats->lost.unwritable);
}

static void skipped(struct writer *writer, const struct channel_stats *stats)
{
	sample(writer, stats->skipped);
}

static void removed(struct writer *writer, const struct channel_stats *stats)
{
	sample(writer, stats->removed_events);
}

static uint64_t active(const struct session *session)
{
	return session->active;
}

static uint64_t unplanned(const struct session *session)
{
	return session->unplanned;
}

static uint64_t output_failed(const struct session *session)
{
	return session->output_error || session->rotation_error;
}

static uint64_t discarded(const struct trigger *trigger)
{
	return trigger->discarded;
}

static uint64_t trigger_skipped(const struct trigger *trigger)
{
	return trigger->skipped;
}

static uint64_t failures(const struct trigger *trigger)
{
	const struct action *action;
	uint64_t sum = 0;

	list_for_each(action, &trigger->actions)
		sum += action->stats.failures;
	return sum;
}

#define SKIPPED "Events that the kernel skipped, wanted or not."

static const struct metric all_metrics[] = {
	{ "sillage_map_increments_total", "The counter of a key, over all CPUs and owners.",
	  .of_contents = increments },
	{ "sillage_map_missed_increments_total", "Increments that a map channel could not count.",
	  .of_map = missed },
	{ "sillage_map_skipped_events_total", SKIPPED, .of_map = map_skipped },
	{ "sillage_map_keys", "Keys in a map channel.", .of_map = keys },
	{ "sillage_map_max_keys", "Keys that fit in a map channel.", .of_map = max_keys },
	{ "sillage_map_omitted", "1 if the counters of a map channel are too many to be served.",
	  .of_map = omitted },
	{ "sillage_channel_recorded_events_total", "Events that a channel has recorded.",
	  .of_channel = recorded },
	{ "sillage_channel_written_bytes_total", "Bytes of trace that a channel has written.",
	  .of_channel = written },
	{ "sillage_channel_lost_events_total", "Events that were fired and are not in the trace.",
	  .of_channel = lost },
	{ "sillage_channel_skipped_events_total", SKIPPED, .of_channel = skipped },
	{ "sillage_channel_removed_events_total",
	  "Recorded events that limits on disk have removed.", .of_channel = removed },
	{ "sillage_session_active", "1 if a session is started.", .of_session = active },
	{ "sillage_session_unplanned_events_total",
	  "Events fired by programs that could not reach the daemon in time.",
	  .of_session = unplanned },
	{ "sillage_session_output_failed", "1 if a write or the latest scheduled rotation failed.",
	  .of_session = output_failed },
	{ "sillage_trigger_discarded_matches_total",
	  "Matches that came faster than the daemon took them.", .of_trigger = discarded },
	{ "sillage_trigger_skipped_events_total", SKIPPED, .of_trigger = trigger_skipped },
	{ "sillage_trigger_failed_actions_total", "Actions of a trigger that failed.",
	  .of_trigger = failures },
};

static void enter_session(struct writer *writer, const struct session *session)
{
	buffer_truncate(&writer->labels, 0);
	add_label(&writer->labels, "session", session->name);
}

static void enter_channel(struct writer *writer, const struct session *session,
			  enum trace_domain domain, const char *name)
{
	enter_session(writer, session);
	add_label(&writer->labels, "domain", domain_names[domain]);
	add_label(&writer->labels, "channel", name);
}

static int walk_session(struct writer *writer, const struct session_reading *reading,
			struct error *err)
{
	const struct session *session = reading->session;
	const struct metric *metric = writer->metric;
	const struct map_contents *contents;
	const struct map_channel *map;
	const struct channel *channel;

	if (metric->of_session) {
		enter_session(writer, session);
		sample(writer, metric->of_session(session));
	} else if (metric->of_channel) {
		list_for_each(channel, &session->channels) {
			enter_channel(writer, session, channel->domain, channel->name);
			metric->of_channel(writer, &channel->stats);
		}
	} else if (metric->of_map) {
		list_for_each(map, &session->map_channels) {
			enter_channel(writer, session, map->domain, map->name);
			sample(writer, metric->of_map(reading, map));
		}
	} else if (metric->of_contents) {
		list_for_each(contents, &reading->maps) {
			enter_channel(writer, session, contents->channel.domain,
				      contents->channel.name);
			if (metric->of_contents(writer, contents, err))
				return -1;
		}
	}
	return drain(writer, err);
}

static void walk_triggers(struct writer *writer)
{
	const struct trigger *trigger;

	list_for_each(trigger, &writer->metrics->triggers) {
		/* Programs count for these by themselves, and there may be a great many. */
		if (trigger->condition.rule && trigger_only_counts(trigger))
			continue;
		buffer_truncate(&writer->labels, 0);
		add_label(&writer->labels, "trigger", trigger->name);
		add_number_label(&writer->labels, "uid", trigger->owner);
		sample(writer, writer->metric->of_trigger(trigger));
	}
}

int prometheus_write(const struct metrics *metrics, struct outlet *outlet, struct error *err)
{
	struct writer writer = { metrics, outlet };
	int result = 0;

	for (size_t i = 0; !result && i < ARRAY_SIZE(all_metrics); i++) {
		writer.metric = &all_metrics[i];
		writer.has_heading = false;
		for (size_t at = 0; !result && at < metrics->session_count; at++)
			result = walk_session(&writer, &metrics->sessions[at], err);
		if (writer.metric->of_trigger)
			walk_triggers(&writer);
	}
	if (result || buffer_check(&writer.labels, err) || buffer_check(&outlet->text, err))
		result = -1;
	buffer_release(&writer.labels);
	return result;
}
