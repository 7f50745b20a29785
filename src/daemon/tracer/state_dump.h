/* Which channels get the state dump of apps. */
#pragma once

#include "broker/broker.h"
#include "model/session.h"

/*
 * The question as a channel is to see it: with the classes of the dump if a rule asks for them by
 * name, or if the channel has addresses for them to explain. `*dump_id` is the channel's; it is
 * then made, unless there is one. Set it to 0 to have apps make another dump.
 */
const struct plan_question *state_dump_offer(const struct channel *channel,
					     const struct plan_question *question,
					     uint64_t *dump_id);
