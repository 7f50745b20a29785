#include "daemon/tracer/kernel/channel.h"

#include <stdlib.h>

#include "daemon/tracer/kernel/contexts.h"
#include "daemon/tracer/state.h"

static uint32_t *find_id(const struct kernel_channel *channel, const struct kernel_event *event)
{
	const uintptr_t address = (uintptr_t)event;

	return table_find(&channel->ids, table_key(address));
}

/* For a rule that was taken back. A probe's events are its own, and must outlast their ids. */
static int retire(struct kernel_channel *channel, struct selection *selection, struct error *err)
{
	if (!selection->probe || !find_id(channel, selection->probe->events)) {
		selection_free(selection);
		return 0;
	}
	if (list_append(&channel->spares, selection, err))
		return -1;
	kernel_probe_close(selection->probe);
	return 0;
}

int kernel_channel_select(struct kernel_channel *channel, struct kernel_sources *sources,
			  bool renews, struct error *err)
{
	const struct list *rules = &channel->channel->rules;
	struct list *selections = &channel->selections;
	struct selection *selection;

	for (; selections->count > rules->count; selections->count--)
		if (retire(channel, selections->items[selections->count - 1], err))
			return -1;
	list_for_each(selection, selections)
		if (renews && selection_renew(selection, sources, rules->items[selection_at], err))
			return -1;
	while (selections->count < rules->count) {
		if (list_reserve(selections, err) ||
		    !(selection = selection_create(sources, rules->items[selections->count], err)))
			return -1;
		list_append(selections, selection, err);
	}
	return 0;
}

static int declare_event(const struct kernel_channel *channel, uint32_t id, struct error *err)
{
	const struct kernel_event *event = channel->events.items[id];
	struct sillage_class *class;
	struct kernel_layout layout;
	int result;

	kernel_layout_init(&layout, &channel->channel->contexts, event->class.name);
	class = kernel_layout_class(&layout, &event->class, err);
	result = class ? trace_folder_declare_event(channel->buffer->setting.folder,
						    channel->class_id, id, class,
						    layout.event_fields, err)
		       : -1;
	free(class);
	return result;
}

static int declare_events(struct kernel_channel *channel, struct error *err)
{
	if (!channel->buffer || !channel->buffer->setting.folder)
		return 0;
	for (; channel->declared_count < channel->events.count; channel->declared_count++)
		if (declare_event(channel, channel->declared_count, err))
			return -1;
	return 0;
}

static int event_id(struct kernel_channel *channel, struct kernel_event *event, uint32_t *id,
		    struct error *err)
{
	const uintptr_t address = (uintptr_t)event;
	uint32_t *known = find_id(channel, event);

	if (!known) {
		known = malloc(sizeof(*known));
		if (!known || list_reserve(&channel->events, err) ||
		    table_add(&channel->ids, table_key(address), known, err)) {
			free(known);
			return error_no_memory(err);
		}
		*known = (uint32_t)channel->events.count;
		list_append(&channel->events, event, err);
	}
	*id = *known;
	return 0;
}

static int aim_rule(struct kernel_channel *channel, const struct event_rule *rule,
		    const struct selection *selection, struct targets *targets, struct error *err)
{
	struct kernel_layout layout;
	struct kernel_event *event;

	list_for_each(event, &selection->events) {
		struct kernel_target target = { event, KERNEL_ACTION_RECORD,
						.rings = channel->rings };

		kernel_layout_init(&layout, &channel->channel->contexts, event->class.name);
		target.context_count = layout.count;
		memcpy(target.contexts, layout.contexts, layout.count);
		if (event_id(channel, event, &target.id, err) ||
		    targets_merge(targets, &target, 0, rule->filter, err))
			return -1;
	}
	return 0;
}

static int make_rings(struct kernel_channel *channel, struct error *err)
{
	const struct ring_geometry geometry = channel_geometry(channel->channel);
	struct rights *before = rights_assume(NULL);

	channel->rings = kernel_rings_create(&geometry, err);
	rights_assume(before);
	return channel->rings ? 0
			      : error_prefix(err, "cannot make the buffers of channel `%s`",
					     channel->channel->name);
}

int kernel_channel_aim(struct kernel_channel *channel, struct targets *targets, struct error *err)
{
	const struct event_rule *rule;

	if (!channel->rings && make_rings(channel, err))
		return -1;
	list_for_each(rule, &channel->channel->rules)
		if (channel->channel->enabled && rule->enabled &&
		    aim_rule(channel, rule, channel->selections.items[rule_at], targets, err))
			return -1;
	return declare_events(channel, err);
}

int kernel_channel_join_trace(struct kernel_channel *channel, struct tracer *tracer,
			      struct recording *recording, struct error *err)
{
	const struct user *user;

	if (channel->buffer)
		return 0;
	tracer_lock(tracer);
	user = tracer_user(tracer, geteuid(), recording, err);
	if (user)
		channel->buffer = recording_add_kernel_buffer(recording, user, channel->class_id,
							      channel->rings, err);
	tracer_unlock(tracer);
	return channel->buffer ? declare_events(channel, err) : -1;
}

void kernel_channel_free(void *item)
{
	struct kernel_channel *channel = item;

	kernel_rings_destroy(channel->rings);
	list_release(&channel->selections, selection_free);
	list_release(&channel->spares, selection_free);
	list_release(&channel->events, NULL);
	table_release(&channel->ids, free);
	free(channel);
}
