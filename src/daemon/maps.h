/* The requests about map channels. */
#pragma once

#include "daemon/commands.h"

int maps_add_channel(struct call *call, struct error *err);
int maps_read(struct call *call, struct error *err);

/* In a session, where a missing channel is an error. */
struct map_channel *maps_require_channel(const struct session *session, enum trace_domain domain,
					 const char *name, struct error *err);
