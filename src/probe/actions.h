/* What a firing does: it follows its class's route, a run of targets. */
#pragma once

#include "bpf/program.h"
#include "probe/binding.h"
#include "probe/thread.h"
#include "protocol/plan.h"
#include "ring/writer.h"

/* Beside the plan's own: a source could not be asked, so the firing is counted for it. */
#define ACTION_UNPLANNED PLAN_ACTION_COUNT

struct target;

/* Follows a route from inside thread_try_enter(), and leaves. */
typedef void (*route_follower)(const struct target *route, const void *image, const void *caller,
			       struct thread *self);

struct target {
	/*
	 * In the first target of a route: the quickest way to follow this one. Without one,
	 * sillage_fire() makes the precheck, if any, and then counts, or takes `beyond_precheck`.
	 */
	route_follower follow;
	ebpf_native native_filter; /* or NULL, even with a filter */
	union {
		struct counter counter;
		uint64_t *unplanned;
		struct {
			const uint32_t *pulse;
			const struct d_route *route;
			struct d_mapping mapping;
			uint32_t id;
			bool wants_stack;
		} script;
		struct {
			const struct ring_writer *writer;
			const struct clock_factors *clock; /* the writer's, if it scales ticks */
			struct ring_recipe recipe; /* its steps are set even if it is not quick */
			const struct perf_counter *hardware;
			uint64_t *discarded; /* of a notice's trigger */
			uint32_t id;
			uint32_t recorded; /* the members of the firing context that the steps read
					    */
			bool is_quick;
		};
	};
	uint8_t action;
	bool is_last;
	const struct plan_filter *filter; /* or NULL */
	uint32_t members;		  /* of the firing context, for the filter and captures */

	struct precheck precheck;
	route_follower beyond_precheck;
};

/* Where the kernel's probes see a firing; see SCRIPT_RELAY_FUNCTION. */
EXPORTED void sillage_private_relay(uint32_t id, const void *image, const uint64_t *stack);

/* Sets `follow`, once the targets are in place. */
void route_tune(struct target *route);
/* Follows any route, and stays inside. */
void route_follow(const struct target *route, const void *image, const void *caller,
		  struct thread *self);
/* The same as a route_follower. */
void route_follow_and_leave(const struct target *route, const void *image, const void *caller,
			    struct thread *self);

/* What a route does when it has no follower. */
static ALWAYS_INLINE void route_count_and_leave(const struct target *route, const void *image,
						struct thread *self)
{
	if (likely(rseq_increment(&route->counter)))
		thread_leave(self);
	else
		route_follow_and_leave(route, image, NULL, self);
}
