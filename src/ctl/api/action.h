#pragma once

#include "ctl/api/action_parts.h"

struct lttng_action {
	unsigned int extra_holders;
	enum lttng_action_type type;
	struct lttng_rate_policy rate;
	char *session, *channel;
	bool has_channel_type;
	enum lttng_map_channel_type channel_type;
	struct lttng_key_template key;
	struct lttng_snapshot_output *output;
	struct list members; /* of a list: struct lttng_action, none of them a list */
};

/* Appends to the trigger's actions, which are to release even on failure. */
enum lttng_error_code api_import_actions(const struct lttng_action *action,
					 struct trigger *trigger);
struct lttng_action *api_export_actions(const struct trigger *trigger);
