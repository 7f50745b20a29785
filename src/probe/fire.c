#include "probe/plan.h"

/* For a thread's first firing, the first after a fork, and one that interrupts another. */
static NOINLINE void fire_with_care(const struct sillage_binding *binding, const void *image,
				    const void *caller)
{
	uintptr_t outer;
	struct thread *self = thread_enter(&outer);
	const struct plan *plan = self ? plan_get(binding) : NULL;

	if (plan && plan->routes[binding->index])
		route_follow(plan->routes[binding->index], image, caller, self);
	for (enum source_kind kind = 0; !plan && kind < SOURCE_COUNT; kind++)
		fetch_add(&process.life->unplanned[kind].count, 1);
	if (self)
		thread_leave_to(self, outer);
}

/* Left to the ways that use it: counting and rejecting have no instruction to spare. */
#define CALLER (caller ? caller : __builtin_return_address(0))

void sillage_fire(const struct sillage_binding *binding, const void *image, const void *caller)
{
	struct thread *self = thread_try_enter();
	const struct target *route;
	const struct plan *plan;

	if (unlikely(!self)) {
		fire_with_care(binding, image, CALLER);
		return;
	}
	plan = load_acquire(&plan_current);
	if (unlikely(binding->index >= plan->class_count ||
		     !(route = plan->routes[binding->index]))) {
		thread_leave(self);
		fire_with_care(binding, image, CALLER);
	} else if (route->follow) {
		route->follow(route, image, CALLER, self);
	} else if (unlikely(route->precheck.is_set) && precheck_rejects(&route->precheck, image)) {
		thread_leave(self);
	} else if (unlikely(route->precheck.is_set) && route->beyond_precheck) {
		route->beyond_precheck(route, image, CALLER, self);
	} else {
		route_count_and_leave(route, image, self);
	}
}
