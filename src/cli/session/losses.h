#pragma once

#include "model/session.h"

/* For the count, then "s were" or " was", of events that made way as the user had asked. */
#define LOSSES_REMOVED_FORMAT "%s older event%s overwritten."
#define LOSSES_SKIPPED_LABEL "Skipped by the kernel, at most"

/* Warns of everything that was fired and is not in the trace or the counters, by cause, with the
 * way out. */
void losses_warn(const struct session *session);
/* The same, with the options of `record` as the way out. */
void losses_warn_of_recorder(const struct session *session);
/* Two parts of that. */
void losses_warn_of_map(const struct session *session, const struct map_channel *map);
void losses_warn_of_unplanned(const struct session *session);
/* Confirms that a session was "Stopped" or "Destroyed", says what it recorded, and warns. */
void losses_conclude(const char *outcome, const struct session *session);
