/* The handlers of the commands on the channels of a session, and on their rules. */
#pragma once

#include "daemon/commands.h"

int channels_enable(struct call *call, struct error *err);
int channels_disable(struct call *call, struct error *err);
int channels_enable_rules(struct call *call, struct error *err);
int channels_disable_rules(struct call *call, struct error *err);

/* The channel that the request names, or the default one; added to the change if it is missing. */
struct channel *channels_find_or_add(struct call *call, struct error *err);
