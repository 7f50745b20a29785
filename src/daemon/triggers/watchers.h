/*
 * The conditions on sessions. Buffer usage and consumed size are sampled on the channels' monitor
 * timers, and fire when they become true; a rotation's fire each time.
 */
#pragma once

#include "daemon/commands.h"

struct watcher {
	struct trigger *trigger;
	uint64_t due;
	bool is_met;
	bool is_to_fire;	      /* it has just become so */
	struct evaluation evaluation; /* of the last sample */
};

/* Does nothing for a trigger with an event rule. */
int watchers_add(struct triggers *triggers, struct trigger *trigger, struct error *err);
/* The triggers are in the order in which they were added. */
void watchers_remove(struct triggers *triggers, const struct list *gone);
/* Returns when the next sample is due. */
uint64_t watchers_run(struct daemon_state *state);
void watchers_release(struct triggers *triggers);
