#include "daemon/tracer/kernel/triggers.h"

#include <stdlib.h>

#include "daemon/tracer/kernel/targets.h"
#include "daemon/tracer/state.h"

static bool is_kernels(const struct trigger *trigger)
{
	return trigger->condition.rule &&
	       event_rule_domain(trigger->condition.rule) == DOMAIN_KERNEL;
}

static void free_trigger(void *item)
{
	struct kernel_trigger *resolved = item;

	selection_free(resolved->selection);
	free(resolved);
}

static int make_inbox(struct tracer *tracer, struct error *err)
{
	struct kernel_triggers *triggers = &tracer->kernel_triggers;
	struct rights *before = rights_assume(NULL);
	const struct user *user;

	tracer_lock(tracer);
	user = tracer_user(tracer, geteuid(), NULL, err);
	if (user)
		triggers->inbox = notifier_add_kernel_inbox(&tracer->notifier, user->consumer, err);
	tracer_unlock(tracer);
	rights_assume(before);
	return triggers->inbox ? 0 : -1;
}

static int aim_trigger(struct tracer *tracer, const struct kernel_trigger *resolved,
		       struct targets *targets, struct error *err)
{
	const struct trigger *trigger = resolved->trigger;
	const struct kernel_event *event;

	if (trigger_only_counts(trigger))
		return 0;
	if (!tracer->kernel_triggers.inbox && make_inbox(tracer, err))
		return -1;
	list_for_each(event, &resolved->selection->events) {
		struct kernel_target target = { event, KERNEL_ACTION_NOTIFY };
		int result;

		inbox_aim(tracer->kernel_triggers.inbox, &target);
		tracer_lock(tracer);
		result = notifier_aim(&tracer->notifier, trigger, &target, err);
		tracer_unlock(tracer);
		if (result || targets_add(targets, &target, trigger->condition.rule->filter, err))
			return -1;
	}
	return 0;
}

static int attach_notices(struct tracer *tracer, struct error *err)
{
	struct kernel_triggers *triggers = &tracer->kernel_triggers;
	struct targets targets = { 0 };
	int result = 0;

	if (!triggers->probes &&
	    !(triggers->probes = kernel_probes_create(tracer->kernel.engine, err)))
		return -1;
	for (size_t i = 0; !result && i < triggers->all.count; i++)
		result = aim_trigger(tracer, triggers->all.items[i], &targets, err);
	if (!result)
		result = targets_attach(&targets, triggers->probes, &(struct kernel_audience){ 0 },
					err);
	if (!result && triggers->inbox)
		inbox_set_polled(triggers->inbox, targets.entries.count);
	targets_release(&targets);
	return result;
}

/* Every owner has its turn, so that none is left with a trigger that has gone. */
static int attach(struct tracer *tracer, struct error *err)
{
	int result = attach_notices(tracer, err);
	struct recording *recording;
	struct error later;

	list_for_each(recording, &tracer->recordings)
		result |= kernel_session_follow_triggers(tracer, recording, result ? &later : err);
	return result;
}

static int resolve(struct tracer *tracer, const struct trigger *trigger, struct error *err)
{
	struct kernel_trigger *resolved = malloc(sizeof(*resolved));

	if (!resolved)
		return error_no_memory(err);
	*resolved =
		(struct kernel_trigger){ trigger, selection_create(&tracer->kernel,
								   trigger->condition.rule, err) };
	if (resolved->selection && !list_append(&tracer->kernel_triggers.all, resolved, err))
		return 0;
	free_trigger(resolved);
	return -1;
}

int kernel_triggers_add(struct tracer *tracer, const struct list *triggers, struct error *err)
{
	const size_t before = tracer->kernel_triggers.all.count;
	const struct trigger *trigger;

	list_for_each(trigger, triggers)
		if (is_kernels(trigger) && resolve(tracer, trigger, err))
			return -1;
	return tracer->kernel_triggers.all.count > before ? attach(tracer, err) : 0;
}

void kernel_triggers_remove(struct tracer *tracer, const struct list *triggers)
{
	struct list *all = &tracer->kernel_triggers.all;
	struct kernel_trigger *resolved;
	size_t kept = 0, next = 0;
	struct error ignored;

	list_for_each(resolved, all) {
		while (next < triggers->count && !is_kernels(triggers->items[next]))
			next++;
		if (next < triggers->count && resolved->trigger == triggers->items[next]) {
			free_trigger(resolved);
			next++;
		} else {
			all->items[kept++] = resolved;
		}
	}
	if (kept == all->count)
		return;
	all->count = kept;
	attach(tracer, &ignored);
}

void kernel_triggers_collect_misses(const struct kernel_triggers *triggers)
{
	struct rights *before = rights_assume(NULL);

	if (triggers->probes)
		kernel_probes_collect_misses(triggers->probes);
	rights_assume(before);
}

void kernel_triggers_release(struct kernel_triggers *triggers)
{
	kernel_probes_destroy(triggers->probes);
	list_release(&triggers->all, free_trigger);
}
