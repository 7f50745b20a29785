#pragma once

#include <lttng/lttng.h>

#include "model/trigger.h"

struct lttng_condition {
	unsigned int extra_holders;
	struct condition plain; /* but for its rule and captures */
	bool has_threshold;
	enum lttng_domain_type domain;
	struct lttng_event_rule *rule;
	struct list captures; /* of struct lttng_event_expr */
};

/* Fills a zeroed condition, to release even on failure. An incomplete one is an invalid trigger. */
enum lttng_error_code api_import_condition(const struct lttng_condition *condition,
					   struct condition *out);
struct lttng_condition *api_export_condition(const struct condition *condition);
