#include "daemon/tracer/triggers.h"

#include <stdlib.h>
#include <string.h>

#include "daemon/tracer/state.h"

/* With the lock. */
static void withdraw(struct tracer *tracer, const struct list *triggers)
{
	const struct trigger *trigger;

	list_for_each(trigger, triggers)
		notifier_remove(&tracer->notifier, trigger);
	list_subtract(&tracer->roster.triggers, triggers);
	tracer->roster.version++;
}

static int enrol(struct tracer *tracer, const struct list *triggers, struct error *err)
{
	struct trigger *trigger;

	tracer->roster.version++;
	list_for_each(trigger, triggers)
		if (list_append(&tracer->roster.triggers, trigger, err) ||
		    (trigger->condition.rule && notifier_add(&tracer->notifier, trigger, err)))
			return -1;
	return 0;
}

static void announce_if_needed(const struct tracer *tracer, const struct list *triggers)
{
	const struct trigger *trigger;

	list_for_each(trigger, triggers) {
		if (trigger->condition.rule &&
		    event_rule_domain(trigger->condition.rule) == DOMAIN_USER) {
			tracer_announce(tracer);
			return;
		}
	}
}

int tracer_add_triggers(struct tracer *tracer, const struct list *triggers, struct error *err)
{
	int result;

	tracer_lock(tracer);
	result = enrol(tracer, triggers, err);
	if (result)
		withdraw(tracer, triggers);
	tracer_unlock(tracer);
	if (result)
		return -1;
	if (kernel_triggers_add(tracer, triggers, err)) {
		tracer_remove_triggers(tracer, triggers);
		return -1;
	}
	announce_if_needed(tracer, triggers);
	return 0;
}

void tracer_remove_triggers(struct tracer *tracer, const struct list *triggers)
{
	tracer_lock(tracer);
	withdraw(tracer, triggers);
	tracer_unlock(tracer);
	kernel_triggers_remove(tracer, triggers);
	announce_if_needed(tracer, triggers);
}

void tracer_read_trigger_stats(struct tracer *tracer, struct trigger *trigger)
{
	if (trigger->condition.rule && event_rule_domain(trigger->condition.rule) == DOMAIN_KERNEL)
		kernel_triggers_collect_misses(&tracer->kernel_triggers);
	tracer_lock(tracer);
	notifier_collect_losses(&tracer->notifier, trigger);
	tracer_unlock(tracer);
}

static struct inbox *inbox_at(struct tracer *tracer, size_t index)
{
	struct inbox *inbox;

	tracer_lock(tracer);
	inbox = tracer->notifier.inboxes.items[index];
	tracer_unlock(tracer);
	return inbox;
}

static bool read_inbox(struct tracer *tracer, struct inbox *inbox, notice_handler handle,
		       void *context)
{
	const struct hook *hook = NULL;
	struct notice_record record;

	inbox_begin_round(inbox);
	while (inbox_next(inbox, &record)) {
		if (!hook || hook->id != record.id) {
			tracer_lock(tracer);
			hook = table_find(&tracer->notifier.hooks, table_key(record.id));
			tracer_unlock(tracer);
		}
		/* Without a hook, the trigger has been removed since. */
		if (hook &&
		    !handle(context, &(struct notice){ hook->trigger, hook, record.captured }))
			return false;
	}
	return true;
}

bool tracer_take_notices(struct tracer *tracer, notice_handler handle, void *context)
{
	size_t count;

	tracer_lock(tracer);
	count = tracer->notifier.inboxes.count;
	tracer_unlock(tracer);
	/* The next round starts where this one stops, so that a flood shuts out no other user. */
	for (size_t i = 0; i < count; i++)
		if (!read_inbox(tracer, inbox_at(tracer, tracer->next_inbox++ % count), handle,
				context))
			return false;
	return true;
}

int notice_evaluate(const struct notice *notice, struct evaluation *evaluation, struct error *err)
{
	const struct capture_layout *layout = &notice->hook->layout;
	struct buffer copy = { 0 };
	int result;

	evaluation->event_name = strdup(layout->class->name);
	buffer_append(&copy, notice->captured.data, notice->captured.size);
	if (!evaluation->event_name || copy.failed)
		result = error_no_memory(err);
	else
		result = captures_read(layout, buffer_bytes(&copy), &evaluation->captures, err);
	buffer_release(&copy);
	return result;
}

bool trigger_may_reach(const struct trigger *trigger, const struct session *session)
{
	return trigger->owner == session->owner || trigger->owner == 0 ||
	       trigger->owner == getuid();
}
