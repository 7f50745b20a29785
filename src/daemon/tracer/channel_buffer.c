#include "daemon/tracer/channel_buffer.h"

#include <stdlib.h>
#include <string.h>

#include "daemon/tracer/kernel/contexts.h"
#include "daemon/tracer/state_dump.h"
#include "ring/writer.h"

/* The kernel wakes nobody, so its rings are looked at before they can fill at this rate. */
#define KERNEL_BYTES_PER_US 800
#define KERNEL_SHORTEST_PERIOD_US 500
#define KERNEL_LONGEST_PERIOD_US 50000
/* A writer dates its record before it commits it, so a beacon speaks for a time this long ago. */
#define BEACON_MARGIN_NS (200 * NS_PER_MS)
#define SHORTEST_LIVE_PERIOD_NS NS_PER_MS
/* Between two looks at a relay that writers are waiting for. */
#define RELAY_PAUSE_NS NS_PER_MS

struct ring_geometry channel_geometry(const struct channel *channel)
{
	return (struct ring_geometry){
		.cpu_count = channel->allocation == BUFFERS_PER_CPU ? rings_cpu_count() : 0,
		.subbuf_size = (uint32_t)channel->subbuf_size,
		/* A sub-buffer is closed by opening another. */
		.subbuf_count = (uint32_t)MAX(channel->subbuf_count, 2),
		.overwrites = channel->loss_mode == LOSS_OVERWRITE,
	};
}

bool channel_wants(const struct channel *channel, const struct plan_question *question)
{
	const struct sillage_class *const *classes = question->with_state->classes;
	const struct event_rule *rule;

	list_for_each(rule, &channel->rules)
		for (uint32_t i = 0; rule->enabled && i < question->class_count; i++)
			if (classes[i] && event_rule_matches(rule, classes[i]))
				return true;
	return false;
}

static struct trace_store *live_store(const struct channel_buffer *buffer)
{
	const struct trace_folder *folder = buffer->setting.folder;

	return folder && trace_store_is_live(folder->store) ? folder->store : NULL;
}

static void count_as_opened(struct channel_buffer *buffer)
{
	if (buffer->is_unopened)
		fetch_add(&live_store(buffer)->unopened_count, -1);
	buffer->is_unopened = false;
}

/*
 * A viewer fails on a stream that comes with events older than those it has shown. So the relay
 * gets every stream of a buffer at once, lanes too, and no beacon of any other until it has them.
 */
static uint64_t serve_viewers(struct channel_buffer *buffer, uint64_t now)
{
	const struct trace_store *store = live_store(buffer);

	if (!store)
		return DUTY_IDLE;
	if (now < buffer->next_beacon)
		return buffer->next_beacon;
	if (load_acquire(&store->unopened_count))
		return now + SHORTEST_LIVE_PERIOD_NS;
	drain_flush(&buffer->drain);
	drain_send_beacons(&buffer->drain, MAX(now, BEACON_MARGIN_NS) - BEACON_MARGIN_NS);
	buffer->next_beacon =
		now + MAX(store->session->live_timer_us * NS_PER_US, SHORTEST_LIVE_PERIOD_NS);
	return buffer->next_beacon;
}

/* A channel that may block has its writers wait for a slow relay, but never for a stopped one. */
static bool waits_for_relay(const struct channel_buffer *buffer)
{
	const struct trace_folder *folder = buffer->setting.folder;

	return buffer->setting.channel->blocking_timeout_us && folder && folder->store->relay &&
	       relay_is_slow(folder->store->relay);
}

static void open_streams_if_wanted(struct channel_buffer *buffer)
{
	if (buffer->is_unopened)
		drain_send_beacons(&buffer->drain, 0);
	count_as_opened(buffer);
	if (buffer->has_streams || !load_acquire(&buffer->is_wanted))
		return;
	if (buffer->setting.needs_pages)
		rings_fault_in(&buffer->rings);
	/* Processes are many, and most use few of the CPUs. */
	if (!buffer->setting.legacy && !live_store(buffer))
		drain_open_streams(&buffer->drain);
	buffer->has_streams = true;
}

/* 0 if writers wake the consumer, or if there is nothing to look for. */
static uint64_t read_period_us(const struct channel_buffer *buffer)
{
	const struct channel *channel = buffer->setting.channel;
	const uint64_t filling = channel->subbuf_size * channel->subbuf_count / KERNEL_BYTES_PER_US;

	if (channel->read_timer_us || !buffer->setting.kernel_rings)
		return channel->read_timer_us;
	if (buffer->drain.keeps_records || !load_relaxed(&buffer->rings.set.rings->is_open))
		return 0;
	return MIN(MAX(filling, KERNEL_SHORTEST_PERIOD_US), KERNEL_LONGEST_PERIOD_US);
}

static uint64_t serve(struct duty *duty, uint64_t now)
{
	struct channel_buffer *buffer = container_of(duty, struct channel_buffer, duty);
	const struct channel *channel = buffer->setting.channel;
	const uint64_t period = read_period_us(buffer);
	uint64_t due = period ? now + period * NS_PER_US : DUTY_IDLE, beacon_due;

	open_streams_if_wanted(buffer);
	if (waits_for_relay(buffer))
		return now + RELAY_PAUSE_NS;
	beacon_due = serve_viewers(buffer, now);
	if (!buffer->has_streams)
		return beacon_due;
	due = MIN(due, beacon_due);
	if (channel->switch_timer_us) {
		if (now >= buffer->next_switch) {
			drain_flush(&buffer->drain);
			buffer->next_switch = now + channel->switch_timer_us * NS_PER_US;
		}
		due = MIN(due, buffer->next_switch);
	}
	return drain_step(&buffer->drain) ? now : due;
}

static void release(struct channel_buffer *buffer)
{
	count_as_opened(buffer);
	drain_release(&buffer->drain);
	rings_release(&buffer->rings);
	stored_buffer_destroy(buffer->stored);
	table_release(&buffer->event_ids, free);
	free(buffer);
}

static int make_rings(struct channel_buffer *buffer, struct error *err)
{
	const struct channel_buffer_setting *setting = &buffer->setting;
	struct ring_geometry geometry = channel_geometry(setting->channel);
	int fd;

	if (setting->kernel_rings)
		return rings_borrow(&buffer->rings, &geometry, setting->kernel_rings, err);
	if (!setting->shm_path)
		return rings_init(&buffer->rings, &geometry, err);
	buffer->stored =
		stored_buffer_create(setting->shm_path, setting->folder, setting->channel->name,
				     setting->class_id, &geometry, &fd, err);
	return buffer->stored ? rings_adopt(&buffer->rings, &geometry, fd, err) : -1;
}

/* Counts the buffer of a process in or, with -1, out. */
static void count_process(const struct channel_buffer_setting *setting, int sign)
{
	const struct ring_geometry geometry = channel_geometry(setting->channel);
	struct consumer_load *load = consumer_load(setting->consumer);

	fetch_add(&load->buffers, sign);
	fetch_add(&load->memory, sign * rings_resident_size(&geometry));
}

static int declare_stream(const struct channel_buffer_setting *setting, struct error *err)
{
	const struct channel *channel = setting->channel;
	struct kernel_layout in_kernel;
	struct context_layout in_apps;

	if (setting->kernel_rings)
		kernel_layout_init(&in_kernel, &channel->contexts, NULL);
	else
		context_layout_init(&in_apps, &channel->contexts, NULL);
	return trace_folder_declare_stream(
		setting->folder, setting->class_id, channel->allocation == BUFFERS_PER_CPU,
		setting->kernel_rings ? in_kernel.stream_fields : in_apps.stream_fields, err);
}

struct channel_buffer *channel_buffer_create(const struct channel_buffer_setting *setting,
					     struct error *err)
{
	struct channel_buffer *buffer = malloc(sizeof(*buffer));
	const struct channel *channel = setting->channel;

	if (!buffer) {
		error_no_memory(err);
		return NULL;
	}
	*buffer = (struct channel_buffer){ .setting = *setting, .duty = { serve } };
	buffer->is_unopened = live_store(buffer);
	if (buffer->is_unopened)
		fetch_add(&live_store(buffer)->unopened_count, 1);
	if (make_rings(buffer, err) ||
	    drain_init(&buffer->drain, &buffer->rings, setting->folder, channel, setting->class_id,
		       err) ||
	    (setting->folder && declare_stream(setting, err))) {
		error_prefix(err, "cannot make the buffers of channel `%s`", channel->name);
		release(buffer);
		return NULL;
	}
	drain_keep_bookmarks(&buffer->drain, buffer->stored);
	if (setting->legacy)
		count_process(setting, 1);
	consumer_add(setting->consumer, &buffer->duty);
	return buffer;
}

void channel_buffer_destroy(struct channel_buffer *buffer)
{
	consumer_remove(buffer->setting.consumer, &buffer->duty);
	release(buffer);
}

void channel_buffer_set_open(struct channel_buffer *buffer, bool is_open)
{
	if (!is_open)
		buffer->dump_id = 0;
	else if (buffer->setting.kernel_rings)
		store_release(&buffer->is_wanted, true);
	rings_set_open(&buffer->rings, is_open);
	store_relaxed(&buffer->duty.needs_clock,
		      is_open && buffer->setting.plan_flags & PLAN_CHANNEL_SCALES_TICKS);
	consumer_wake(buffer->setting.consumer);
}

void channel_buffer_dismiss(struct channel_buffer *buffer)
{
	/* It is too late to give it pages. */
	store_relaxed(&buffer->is_wanted, false);
	fetch_add(&consumer_load(buffer->setting.consumer)->departures, 1);
}

/* The id of a class in this channel. It is declared before any app can use it. */
static int event_id(struct channel_buffer *buffer, const struct sillage_class *class,
		    const struct sillage_field *context, uint32_t *id, struct error *err)
{
	const struct channel_buffer_setting *setting = &buffer->setting;
	uint32_t *known = table_find(&buffer->event_ids, table_key(class));

	if (!known) {
		known = malloc(sizeof(*known));
		if (!known)
			return error_no_memory(err);
		*known = buffer->next_event_id++;
		if ((setting->folder &&
		     trace_folder_declare_event(setting->folder, setting->class_id, *known, class,
						context, err)) ||
		    table_add(&buffer->event_ids, table_key(class), known, err)) {
			free(known);
			return -1;
		}
	}
	*id = *known;
	return 0;
}

static uint32_t offer(struct channel_buffer *buffer, const struct context_layout *layout,
		      struct draft *draft)
{
	const struct channel *channel = buffer->setting.channel;
	struct plan_channel terms = {
		.dump_id = buffer->dump_id,
		.patience_ns = channel->blocking_timeout_us == BLOCK_FOREVER
				       ? WAIT_FOREVER
				       : (uint64_t)channel->blocking_timeout_us * NS_PER_US,
		.flags = buffer->setting.plan_flags |
			 (channel->read_timer_us ? 0 : PLAN_CHANNEL_WAKES_CONSUMER),
	};

	if (buffer->setting.legacy)
		terms.flags |= PLAN_CHANNEL_IS_PRIVATE;
	memcpy(terms.hardware, layout->hardware, sizeof(terms.hardware));
	return rings_offer(&buffer->rings, buffer->setting.consumer, terms, draft);
}

int channel_buffer_draft(struct channel_buffer *buffer, const struct plan_question *question,
			 struct draft *draft, struct error *err)
{
	struct plan_target target = { .action = PLAN_RECORD };
	struct context_layout layout;
	bool is_offered = false;

	question = state_dump_offer(buffer->setting.channel, question, &buffer->dump_id);
	for (; target.class_index < question->class_count; target.class_index++) {
		const struct sillage_class *class = question->classes[target.class_index];
		struct filter_verdict verdict = { 0 };

		if (class && filters_judge_rules(question->filters, &buffer->setting.channel->rules,
						 class, &verdict, err))
			return -1;
		if (!class || !verdict.can_pass)
			continue;
		target.filter = draft_add_code(draft, verdict.code);
		context_layout_init(&layout, &buffer->setting.channel->contexts, class->name);
		target.context_count = layout.count;
		memcpy(target.contexts, layout.kinds, sizeof(target.contexts));
		if (!is_offered)
			target.destination = offer(buffer, &layout, draft);
		is_offered = true;
		if (event_id(buffer, class, layout.event_fields, &target.id, err))
			return -1;
		draft_add_target(draft, &target);
	}
	if (!exchange(&buffer->is_wanted, true))
		consumer_wake(buffer->setting.consumer);
	return buffer->stored ? stored_buffer_describe(buffer->stored, err) : 0;
}

void channel_buffer_flush(struct channel_buffer *buffer)
{
	open_streams_if_wanted(buffer);
	drain_flush(&buffer->drain);
}

void channel_buffer_read_stats(struct channel_buffer *buffer, struct channel_stats *stats,
			       struct error *error)
{
	drain_add_stats(&buffer->drain, stats);
	if (!error->code)
		*error = buffer->drain.error;
}

void channel_buffer_retire(struct channel_buffer *buffer)
{
	const struct channel_buffer_setting setting = buffer->setting;
	struct channel_stats stats = { 0 };

	rings_set_open(&buffer->rings, false);
	drain_flush(&buffer->drain);
	stats.recorded = stats.removed_events = drain_count_kept(&buffer->drain);
	drain_add_stats(&buffer->drain, &stats);
	legacy_add(setting.legacy, &stats, &buffer->drain.error);
	consumer_drop(buffer->setting.consumer, &buffer->duty);
	release(buffer);
	count_process(&setting, -1);
	fetch_add(&consumer_load(setting.consumer)->departures, -1);
}
