#pragma once

#include "daemon/commands.h"
#include "daemon/tracer/triggers.h"

/*
 * Runs the actions of a trigger whose condition is met, as their rate policies allow. What met it
 * is a notice, or else an evaluation.
 */
void trigger_fire(struct daemon_state *state, struct trigger *trigger, const struct notice *notice,
		  const struct evaluation *evaluation);
