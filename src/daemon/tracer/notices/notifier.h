/*
 * The triggers whose actions apps cannot take themselves. Each gets a hook in every class that it
 * matches, and a notice bears the id of its hook. All of this is under the tracer's lock.
 */
#pragma once

#include "daemon/tracer/notices/captures.h"
#include "daemon/tracer/notices/inbox.h"
#include "daemon/tracer/roster.h"

struct hook {
	uint32_t id;
	struct trigger *trigger;
	struct capture_layout layout;
	struct sillage_class *kernel_class; /* that of the layout, with the contexts; or NULL */
};

/* All zeros but for `news` is a notifier with no triggers. */
struct notifier {
	uv_async_t *news;
	struct table sentries; /* by the address of the trigger */
	struct table slots;    /* the same, by where their losses are counted */
	struct table hooks;    /* by id; they go only with their triggers */
	uint32_t next_slot, next_id;
	struct roster_view view;
	struct list inboxes; /* it only grows */
	struct table inbox_by_consumer;
};

/* These two do nothing for a trigger that only counts. */
int notifier_add(struct notifier *notifier, struct trigger *trigger, struct error *err);
void notifier_remove(struct notifier *notifier, const struct trigger *trigger);
/* Adds to the trigger's count those notices that found no room. */
void notifier_collect_losses(const struct notifier *notifier, struct trigger *trigger);

int notifier_draft(struct notifier *notifier, const struct roster *roster,
		   struct consumer *consumer, const struct plan_question *question,
		   struct draft *draft, struct error *err);
/* The notifier keeps it. Returns NULL on failure. */
struct inbox *notifier_add_kernel_inbox(struct notifier *notifier, struct consumer *consumer,
					struct error *err);
/* Gives a target the id, captures and loss counter of the trigger's hook in its event. */
int notifier_aim(struct notifier *notifier, const struct trigger *trigger,
		 struct kernel_target *target, struct error *err);
void notifier_evict(const struct notifier *notifier, const struct app *app);

/* Without the lock, while the consumers still run. */
void notifier_release(struct notifier *notifier);
