#pragma once

#include <lttng/lttng.h>

#include "model/tracker.h"

struct lttng_process_attr_values {
	struct process_tracker plain;
};

struct lttng_process_attr_tracker_handle {
	char *session;
	enum lttng_process_attr attribute;
	/* To the daemon, excluding all is an empty list; only the handle that asked knows better.
	 */
	bool excludes_all;
	struct lttng_process_attr_values values; /* as they were last asked for */
};
