#include "probe/site.h"

#include "probe/plan.h"
#include "protocol/plan.h"

/* The board has changed since the site last looked. Returns whether the site is on. */
static int refresh(struct sillage_site *site)
{
	const struct sillage_binding *binding = load_acquire(&site->binding);
	const struct plan *plan;
	uintptr_t outer;
	struct thread *self = thread_enter(&outer);
	bool is_on = true; /* with no plan, sillage_fire() is left to count the firing */

	if (!self)
		return is_on;
	plan = plan_get(binding);
	if (plan) {
		is_on = plan->routes[binding->index];
		/* Without a stamp, the site comes back here until every source has answered. */
		if (!plan->retry_at)
			store_release(is_on ? &site->active_at : &site->idle_at, plan->generation);
	}
	thread_leave_to(self, outer);
	return is_on;
}

void site_bind(struct sillage_site *site, const struct sillage_event *event)
{
	site->refresh = refresh;
	site->event = event;
	store_release(&site->probe, event->probe);
	store_release(&site->binding, event->binding);
	store_release(&site->active_at, BOARD_NEVER);
	store_release(&site->idle_at, BOARD_NEVER);
	store_release(&site->board, process.board);
}

void site_unbind(struct sillage_site *site)
{
	store_release(&site->board, &site->idle_at);
	site->event = NULL;
}
