/*
 * Calls back the apps that gave up waiting for a plan. A call makes every app that watches the
 * board ask again, so calls are made together, and only on the board of the user who needs one.
 */
#pragma once

#include <uv.h>

#include "base/buffer.h"

struct recall {
	const char *folder; /* our own, in the instance */
	uv_timer_t timer;
	struct buffer uids;	/* to call at the next tick */
	uint64_t own_board_due; /* on the loop's clock; 0 if it is not to be written */
};

/* These are for the loop's thread. */
void recall_init(struct recall *recall, uv_loop_t *loop, const char *folder);
void recall_user(struct recall *recall, uid_t uid);
/* `on_closed` is given the timer. */
void recall_close(struct recall *recall, uv_close_cb on_closed);
