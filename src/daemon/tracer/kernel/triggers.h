/*
 * The triggers whose rules are in the kernel domain. Those that do more than count share one set
 * of probes, and one inbox; counting is done by the probes of each running session.
 */
#pragma once

#include "daemon/tracer/kernel/sources.h"
#include "model/trigger.h"

struct tracer;

struct kernel_trigger {
	const struct trigger *trigger;
	struct selection *selection;
};

/* All zeros is none. */
struct kernel_triggers {
	struct list all; /* of struct kernel_trigger, the oldest first */
	struct kernel_probes *probes;
	struct inbox *inbox; /* the notifier's */
};

/* For triggers of any domain, which the notifier has. Remove them even after a failure. */
int kernel_triggers_add(struct tracer *tracer, const struct list *triggers, struct error *err);
/* For triggers in the order in which they came, which the notifier no longer has. */
void kernel_triggers_remove(struct tracer *tracer, const struct list *triggers);
void kernel_triggers_collect_misses(const struct kernel_triggers *triggers);
/* Before the notifier. */
void kernel_triggers_release(struct kernel_triggers *triggers);
