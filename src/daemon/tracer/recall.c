#include "daemon/tracer/recall.h"

#include <unistd.h>

#include "broker/board.h"

#define TICK_MS 20
/* Another user's app may be watching our board, but must not keep our own apps asking. */
#define OWN_BOARD_DELAY_MS 1000

static size_t count_of(const struct recall *recall)
{
	return recall->uids.size / sizeof(uid_t);
}

static void tick(uv_timer_t *timer)
{
	struct recall *recall = container_of(timer, struct recall, timer);
	const uid_t *uids = (const uid_t *)recall->uids.data;

	for (size_t i = 0; i < count_of(recall); i++)
		board_announce_to(recall->folder, uids[i]);
	buffer_release(&recall->uids);
	if (recall->own_board_due && uv_now(timer->loop) >= recall->own_board_due) {
		board_announce_to(recall->folder, geteuid());
		recall->own_board_due = 0;
	}
	if (!recall->own_board_due)
		uv_timer_stop(timer);
}

void recall_init(struct recall *recall, uv_loop_t *loop, const char *folder)
{
	*recall = (struct recall){ folder };
	uv_timer_init(loop, &recall->timer);
}

void recall_user(struct recall *recall, uid_t uid)
{
	const uid_t *uids = (const uid_t *)recall->uids.data;

	for (size_t i = 0; i < count_of(recall); i++)
		if (uids[i] == uid)
			return;
	buffer_append(&recall->uids, &uid, sizeof(uid));
	if (uid != geteuid() && !recall->own_board_due)
		recall->own_board_due = uv_now(recall->timer.loop) + OWN_BOARD_DELAY_MS;
	if (!uv_is_active((uv_handle_t *)&recall->timer))
		uv_timer_start(&recall->timer, tick, TICK_MS, TICK_MS);
}

void recall_close(struct recall *recall, uv_close_cb on_closed)
{
	buffer_release(&recall->uids);
	uv_close((uv_handle_t *)&recall->timer, on_closed);
}
