#include "daemon/tracer/kernel/counting.h"

#include "daemon/tracer/maps/counting.h"
#include "daemon/tracer/state.h"
#include "model/key_template.h"

static int aim_event(struct map *map, const struct event_rule *rule, const char *template,
		     const struct kernel_event *event, struct targets *targets, struct error *err)
{
	const struct store *store = map->stores.items[0];
	struct kernel_target target = { event, KERNEL_ACTION_COUNT, .counters = store->in_kernel,
					.loss_counter = COUNTER_UNCOUNTED };
	struct buffer text = { 0 };
	struct key key;
	int result;

	if (rule->kind == RULE_SYSCALL)
		key_template_expand(template, kernel_syscall_name(event), "syscalls", &text);
	else
		key_template_expand(template, event->class.name, event->provider, &text);
	result = keys_intern(&map->keys, &text, &key, err);
	buffer_release(&text);
	if (result)
		return -1;
	target.id = key_counter(&key);
	return map->channel->update_policy == MAP_UPDATE_PER_EVENT
		       ? targets_merge(targets, &target, key.hash, rule->filter, err)
		       : targets_add(targets, &target, rule->filter, err);
}

static int aim_trigger(struct map *map, const struct kernel_trigger *resolved,
		       struct targets *targets, struct error *err)
{
	const struct trigger *trigger = resolved->trigger;
	const struct kernel_event *event;
	const struct action *action;

	list_for_each(action, &trigger->actions) {
		if (!counting_aims_at(trigger, action, map))
			continue;
		list_for_each(event, &resolved->selection->events)
			if (aim_event(map, trigger->condition.rule, action->key, event, targets,
				      err))
				return -1;
	}
	return 0;
}

int kernel_counting_aim(struct tracer *tracer, const struct maps *maps, struct targets *targets,
			struct error *err)
{
	const struct kernel_trigger *resolved;

	for (size_t i = 0; i < MIN(maps->live.count, maps->session->map_channels.count); i++) {
		struct map *map = maps->live.items[i];

		if (map->channel->domain != DOMAIN_KERNEL)
			continue;
		list_for_each(resolved, &tracer->kernel_triggers.all)
			if (aim_trigger(map, resolved, targets, err))
				return -1;
	}
	return 0;
}
