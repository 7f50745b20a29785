#include "probe/site.h"

#include "probe/plan.h"
#include "protocol/plan.h"

/*
 * A USDT tool's semaphore is the top of `idle_at`, so stamps leave room for it: sites read the
 * board from its third byte, and so get the upper 48 bits of the generation and the zeros that
 * follow.
 */
#ifdef __x86_64__
#define SEMAPHORE_SIZE 2
#else
#define SEMAPHORE_SIZE 0
#endif
#define STAMP(generation) ((generation) >> 8 * SEMAPHORE_SIZE)
#define STAMP_BITS STAMP(UINT64_MAX)

static const uint64_t unbound_board = STAMP(BOARD_NEVER);

/* The kernel may change the semaphore at any time. */
static void stamp_idle(struct sillage_site *site, uint64_t generation)
{
	uint64_t old, stamped;

	do {
		old = load_relaxed(&site->idle_at);
		stamped = (old & ~STAMP_BITS) | STAMP(generation);
	} while (old != stamped && !compare_and_swap(&site->idle_at, old, stamped));
}

/* A site that has a name stands for all of its provider's events of that name. */
static bool has_route(const struct plan *plan, const struct sillage_site *site,
		      const struct sillage_binding *binding)
{
	while (!plan->routes[binding->index] && site->name && load_acquire(&binding->namesake))
		binding = binding->namesake;
	return plan->routes[binding->index];
}

static bool is_traced(struct sillage_site *site)
{
	const struct sillage_binding *binding = load_acquire(&site->binding);
	const struct plan *plan;
	uintptr_t outer;
	struct thread *self = thread_enter(&outer);
	bool is_on = true; /* with no plan, sillage_fire() is left to count the firing */

	if (!self)
		return is_on;
	plan = plan_get(binding);
	if (plan)
		is_on = has_route(plan, site, binding);
	/* Without a stamp, the site comes back here until every source has answered. */
	if (plan && !plan->retry_at) {
		if (is_on)
			store_release(&site->active_at, STAMP(plan->generation));
		else
			stamp_idle(site, plan->generation);
	}
	thread_leave_to(self, outer);
	return is_on;
}

/* The board has changed since the site last looked, or a tool is attached. Returns if it is on. */
static int refresh(struct sillage_site *site)
{
	if (load_acquire(&site->board) == &unbound_board)
		stamp_idle(site, BOARD_NEVER);
	else if (is_traced(site))
		return true;
	return load_relaxed(&site->idle_at) > STAMP_BITS;
}

static void watch(struct sillage_site *site, const void *board)
{
	store_release(&site->active_at, BOARD_NEVER);
	stamp_idle(site, BOARD_NEVER);
	store_release(&site->board, board);
}

void site_bind(struct sillage_site *site, const struct sillage_event *event)
{
	site->refresh = refresh;
	site->event = event;
	store_release(&site->probe, event->probe);
	store_release(&site->binding, event->binding);
	watch(site, (const char *)process.board + SEMAPHORE_SIZE);
}

void site_unbind(struct sillage_site *site)
{
	watch(site, &unbound_board);
	site->event = NULL;
}
