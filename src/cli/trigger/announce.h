/* A notification as one line, for people or for programs. */
#pragma once

#include "analysis/export/json.h"
#include "model/notification.h"

/* All zeros writes for people. Running out of memory marks `line` as failed. */
struct announcer {
	bool is_json;
	struct buffer line; /* without its end; nothing in it can act on a terminal */

	struct json_writer json;
	struct buffer raw;
};

/* Sets the line for a notification that has a trigger. The time is since the epoch. */
void announce(struct announcer *announcer, const struct notification *notification,
	      uint64_t received_ns);
void announcer_release(struct announcer *announcer);
