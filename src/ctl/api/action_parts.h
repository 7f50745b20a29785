/* The values that an action copies when it is given them. */
#pragma once

#include <lttng/lttng.h>

#include "model/trigger.h"

struct lttng_rate_policy {
	struct rate_policy plain;
};

struct lttng_key_template {
	char *text; /* valid; NULL in an action that has none yet */
};
