#pragma once

#include <lttng/lttng.h>

#include "model/trigger.h"

/*
 * Fills a zeroed trigger, to release even on failure, with the name that the daemon knows it by:
 * its own or, if it has none, the one that lttng_register_trigger() would give it.
 */
enum lttng_error_code api_import_trigger(const struct lttng_trigger *trigger, struct trigger *out);
struct lttng_trigger *api_export_trigger(const struct trigger *trigger);
