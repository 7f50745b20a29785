#include "daemon/tracer/notices/notifier.h"

#include <stdlib.h>

#include "filter/capture.h"

/* A trigger that waits for notices. */
struct sentry {
	struct trigger *trigger;
	uint32_t slot;
	struct list paths; /* of its captures */
	struct list hooks;
	struct table hook_by_class;
};

struct notify_step {
	const struct hook *hook;
	struct bytes filter;
};

static struct sentry *sentry_of(const struct notifier *notifier, const struct trigger *trigger)
{
	uintptr_t address = (uintptr_t)trigger;

	return table_find(&notifier->sentries, table_key(address));
}

static void free_hook(void *item)
{
	struct hook *hook = item;

	capture_layout_release(&hook->layout);
	free(hook->kernel_class);
	free(hook);
}

static void free_sentry(void *item)
{
	struct sentry *sentry = item;
	struct field_path *path;

	list_for_each(path, &sentry->paths)
		field_path_free(path);
	list_release(&sentry->paths, NULL);
	list_release(&sentry->hooks, free_hook);
	table_release(&sentry->hook_by_class, NULL);
	free(sentry);
}

static bool is_in_kernel(const struct sentry *sentry)
{
	return event_rule_domain(sentry->trigger->condition.rule) == DOMAIN_KERNEL;
}

static int equip(struct notifier *notifier, struct sentry *sentry, struct error *err)
{
	const char *capture;

	list_for_each(capture, &sentry->trigger->condition.captures) {
		struct field_path *path;

		if (list_reserve(&sentry->paths, err) || !(path = capture_parse(capture, err)))
			return -1;
		path->may_be_context &= !is_in_kernel(sentry);
		list_append(&sentry->paths, path, err);
	}
	if (notifier->slots.count == MAX_TRIGGERS)
		return error_set(err, E2BIG, "there are too many triggers");
	/* In a circle, as an app may count in a slot for a moment after its trigger is gone. */
	do
		sentry->slot = notifier->next_slot++ % MAX_TRIGGERS;
	while (table_find(&notifier->slots, table_key(sentry->slot)));
	return table_add(&notifier->slots, table_key(sentry->slot), sentry, err);
}

static void take_losses(const struct notifier *notifier, uint32_t slot, struct trigger *loser)
{
	struct inbox *inbox;

	list_for_each(inbox, &notifier->inboxes) {
		loser->discarded += inbox_take_losses(inbox, slot);
		loser->skipped += inbox_take_skipped(inbox, slot);
	}
}

int notifier_add(struct notifier *notifier, struct trigger *trigger, struct error *err)
{
	uintptr_t address = (uintptr_t)trigger;
	struct sentry *sentry;

	if (trigger_only_counts(trigger))
		return 0;
	sentry = calloc(1, sizeof(*sentry));
	if (!sentry)
		return error_no_memory(err);
	sentry->trigger = trigger;
	if (!equip(notifier, sentry, err)) {
		/* What is there is of a trigger that has gone. */
		take_losses(notifier, sentry->slot, &(struct trigger){ 0 });
		if (!table_add(&notifier->sentries, table_key(address), sentry, err))
			return 0;
		table_remove(&notifier->slots, table_key(sentry->slot));
	}
	free_sentry(sentry);
	return -1;
}

void notifier_remove(struct notifier *notifier, const struct trigger *trigger)
{
	struct sentry *sentry = sentry_of(notifier, trigger);
	uintptr_t address = (uintptr_t)trigger;
	const struct hook *hook;

	if (!sentry)
		return;
	list_for_each(hook, &sentry->hooks)
		table_remove(&notifier->hooks, table_key(hook->id));
	table_remove(&notifier->slots, table_key(sentry->slot));
	table_remove(&notifier->sentries, table_key(address));
	free_sentry(sentry);
}

void notifier_collect_losses(const struct notifier *notifier, struct trigger *trigger)
{
	const struct sentry *sentry = sentry_of(notifier, trigger);

	if (sentry)
		take_losses(notifier, sentry->slot, trigger);
}

static struct hook *hook_for(struct notifier *notifier, struct sentry *sentry,
			     const struct sillage_class *class, struct error *err)
{
	uintptr_t address = (uintptr_t) class;
	struct hook *hook = table_find(&sentry->hook_by_class, table_key(address));

	if (hook)
		return hook;
	hook = calloc(1, sizeof(*hook));
	if (!hook || list_append(&sentry->hooks, hook, err)) {
		free(hook);
		error_no_memory(err);
		return NULL;
	}
	*hook = (struct hook){ notifier->next_id++, sentry->trigger };
	if (is_in_kernel(sentry) &&
	    !(class = hook->kernel_class = kernel_class_with_contexts(class, err)))
		return NULL;
	if (capture_layout_init(&hook->layout, &sentry->paths, class, sentry->slot, err) ||
	    table_add(&notifier->hooks, table_key(hook->id), hook, err) ||
	    table_add(&sentry->hook_by_class, table_key(address), hook, err))
		return NULL;
	return hook;
}

static int index_trigger(void *context, struct trigger *trigger, struct rule_index *rules,
			 struct error *err)
{
	struct sentry *sentry = sentry_of(context, trigger);

	return sentry && !is_in_kernel(sentry)
		       ? rule_index_add(rules, trigger->condition.rule, sentry, err)
		       : 0;
}

static int plan_class(void *context, const struct sillage_class *class, const struct list *matches,
		      struct filters *filters, struct buffer *steps, struct error *err)
{
	const struct indexed_rule *match;

	list_for_each(match, matches) {
		struct filter_set set = { 0 };
		struct filter_verdict verdict;
		struct notify_step step;

		filter_set_add(&set, match->rule->filter);
		if (filters_judge(filters, &set, class, &verdict, err))
			return -1;
		if (!verdict.can_pass)
			continue;
		step = (struct notify_step){ hook_for(context, match->item, class, err),
					     verdict.code };
		if (!step.hook)
			return -1;
		buffer_append(steps, &step, sizeof(step));
	}
	return 0;
}

static int offer(struct notifier *notifier, struct consumer *consumer, struct draft *draft,
		 uint32_t *number, struct error *err)
{
	uintptr_t address = (uintptr_t)consumer;
	struct inbox *inbox = table_find(&notifier->inbox_by_consumer, table_key(address));

	if (!inbox) {
		if (list_reserve(&notifier->inboxes, err) ||
		    !(inbox = inbox_create(consumer, notifier->news, err)))
			return -1;
		list_append(&notifier->inboxes, inbox, err);
		if (table_add(&notifier->inbox_by_consumer, table_key(address), inbox, err))
			return -1;
	}
	*number = inbox_offer(inbox, draft);
	return 0;
}

static void add_targets(const struct buffer *steps, struct plan_target target, struct draft *draft)
{
	const struct notify_step *step = (const void *)steps->data;

	for (size_t i = 0; i < steps->size / sizeof(*step); i++) {
		target.id = step[i].hook->id;
		target.filter = draft_add_code(draft, step[i].filter);
		target.captures = draft_add_code(draft, buffer_bytes(&step[i].hook->layout.code));
		draft_add_target(draft, &target);
	}
}

int notifier_draft(struct notifier *notifier, const struct roster *roster,
		   struct consumer *consumer, const struct plan_question *question,
		   struct draft *draft, struct error *err)
{
	const struct view_maker maker = { notifier, index_trigger, plan_class };
	struct plan_target target = { .action = PLAN_NOTIFY, .destination = PLAN_NONE };

	if (roster_view_refresh(&notifier->view, roster, question->filters, &maker, err))
		return -1;
	for (; target.class_index < question->class_count; target.class_index++) {
		const struct sillage_class *class = question->classes[target.class_index];
		const struct buffer *steps;

		if (!class)
			continue;
		steps = roster_view_steps(&notifier->view, class, question->filters, &maker, err);
		if (!steps || (steps->size && target.destination == PLAN_NONE &&
			       offer(notifier, consumer, draft, &target.destination, err)))
			return -1;
		add_targets(steps, target, draft);
	}
	return 0;
}

struct inbox *notifier_add_kernel_inbox(struct notifier *notifier, struct consumer *consumer,
					struct error *err)
{
	struct inbox *inbox = NULL;

	if (!list_reserve(&notifier->inboxes, err) &&
	    (inbox = inbox_create_kernel(consumer, notifier->news, err)))
		list_append(&notifier->inboxes, inbox, err);
	return inbox;
}

int notifier_aim(struct notifier *notifier, const struct trigger *trigger,
		 struct kernel_target *target, struct error *err)
{
	struct sentry *sentry = sentry_of(notifier, trigger);
	const struct hook *hook = hook_for(notifier, sentry, &target->event->class, err);

	if (!hook)
		return -1;
	target->id = hook->id;
	target->loss_counter = sentry->slot;
	target->captures = hook->layout.parts;
	target->capture_count = hook->layout.part_count;
	return 0;
}

void notifier_evict(const struct notifier *notifier, const struct app *app)
{
	const struct inbox *inbox;

	list_for_each(inbox, &notifier->inboxes)
		inbox_evict(inbox, app->number);
}

void notifier_release(struct notifier *notifier)
{
	struct inbox *inbox;

	list_for_each(inbox, &notifier->inboxes)
		inbox_destroy(inbox);
	list_release(&notifier->inboxes, NULL);
	table_release(&notifier->inbox_by_consumer, NULL);
	roster_view_release(&notifier->view);
	table_release(&notifier->hooks, NULL);
	table_release(&notifier->slots, NULL);
	table_release(&notifier->sentries, free_sentry);
}
