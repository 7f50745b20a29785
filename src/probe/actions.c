#include "probe/actions.h"

#include <linux/futex.h>
#include <string.h>

#include "bpf/helpers.h"
#include "bpf/interpret.h"
#include "druntime/unwind.h"
#include "probe/context.h"

/* Larger than any sub-buffer, yet small enough to add up. */
#define TOO_LARGE (1ULL << 40)

static ALWAYS_INLINE struct piece gather(const struct step *step, const char *image,
					 const char *context)
{
	uint64_t count = step->count;
	const char *data;
	size_t size, present;

	if (step->kind <= STEP_CONTEXT)
		return (struct piece){
			(step->kind == STEP_CONTEXT ? context : image) + step->offset, count
		};
	memcpy(&data, image + step->offset, sizeof(data));
	if (step->kind == STEP_STRING) {
		data = data ? data : CLASS_NULL_STRING;
		return (struct piece){ data, strlen(data), 1, PIECE_STRING_PATCH };
	}
	if (step->kind == STEP_SEQUENCE) {
		/* The pointer follows the length, so all eight bytes are in the image. */
		memcpy(&count, image + step->offset - step->length_size, sizeof(count));
		count &= UINT64_MAX >> (64 - 8 * step->length_size);
	}
	size = MIN(count, TOO_LARGE) * step->element_size;
	present = !data ? 0 : step->is_text ? strnlen(data, size) : size;
	return (struct piece){ data, present, size - present };
}

/* With a notice, writes that first, and the size of the steps in it. */
static ALWAYS_INLINE bool write_steps(const struct target *target, const void *image,
				      const void *context, struct plan_notice *notice)
{
	const struct ring_recipe *recipe = &target->recipe;
	struct piece pieces[2 + (recipe->steps_end - recipe->steps)];
	struct record record = { .id = target->id, .pieces = pieces, .piece_count = 1 };

	if (notice)
		pieces[record.piece_count++] = (struct piece){ notice, sizeof(*notice) };
	for (const struct step *step = recipe->steps; step < recipe->steps_end; step++) {
		struct piece piece = gather(step, image, context);

		pieces[record.piece_count++] = piece;
		record.size += piece.size + piece.zeros;
	}
	if (notice) {
		notice->size = (uint32_t)record.size;
		record.size += sizeof(*notice);
	}
	return ring_write(target->writer, &record);
}

static NOINLINE void record(const struct target *target, const void *image, const void *caller,
			    struct thread *self)
{
	struct firing_context context;

	if (target->recorded)
		context_fill(&context, target->recorded, target->hardware, caller, self);
	if (!target->is_quick ||
	    !ring_try_write(target->writer, &target->recipe, clock_read(target->writer->clock),
			    image, &context))
		write_steps(target, image, &context, NULL);
}

static NOINLINE void notify(const struct target *target, const void *image, const void *caller,
			    struct thread *self)
{
	struct firing_context context;
	struct plan_notice notice;

	if (target->members)
		context_fill(&context, target->members, NULL, caller, self);
	if (!write_steps(target, image, &context, &notice))
		fetch_add(target->discarded, 1);
	ring_ask_for_reading(target->writer);
}

NOINLINE void sillage_private_relay(uint32_t id, const void *image, const uint64_t *stack)
{
	/* The kernel emulates a no-op under its breakpoint, where it would step through others. */
	__asm__ volatile("nop" : : "r"(id), "r"(image), "r"(stack) : "memory");
}

static ALWAYS_INLINE bool script_is_alive(const struct target *target)
{
	return load_relaxed(target->script.pulse) & FUTEX_TID_MASK;
}

static ALWAYS_INLINE void run_clauses(const struct target *target, const void *image,
				      const void *caller, struct thread *self)
{
	if (likely(script_is_alive(target)))
		d_fire(&target->script.mapping, target->script.route, image, caller, &self->script);
}

static NOINLINE void relay_with_stack(const struct target *target, const void *image,
				      const void *caller, const struct thread *self)
{
	uint64_t stack[SCRIPT_RELAY_FRAMES + 1];

	stack[unwind_stack(__builtin_frame_address(0), caller, (uint32_t)self->context.vtid, stack,
			   SCRIPT_RELAY_FRAMES)] = 0;
	sillage_private_relay(target->script.id, image, stack);
}

static void relay(const struct target *target, const void *image, const void *caller,
		  const struct thread *self)
{
	if (!script_is_alive(target))
		return;
	if (target->script.wants_stack)
		relay_with_stack(target, image, caller, self);
	else
		sillage_private_relay(target->script.id, image, NULL);
}

static bool passes(const struct target *target, const void *image,
		   const struct firing_context *context)
{
	if (target->native_filter)
		return target->native_filter(image, context, ebpf_helpers);
	return !target->filter || ebpf_interpret((const struct ebpf_program *)(target->filter + 1),
						 image, context, ebpf_helpers);
}

static void act(const struct target *target, const void *image, const void *caller,
		struct thread *self)
{
	if (target->action == PLAN_RECORD)
		record(target, image, caller, self);
	else if (target->action == PLAN_NOTIFY)
		notify(target, image, caller, self);
	else if (target->action == ACTION_UNPLANNED)
		fetch_add(target->unplanned, 1);
	else if (!rseq_increment(&target->counter))
		counter_increment_atomically(&target->counter, context_cpu());
}

void route_follow(const struct target *target, const void *image, const void *caller,
		  struct thread *self)
{
	struct firing_context context;

	do {
		if (target->members)
			context_fill(&context, target->members, NULL, caller, self);
		if (target->action == PLAN_RUN)
			run_clauses(target, image, caller, self);
		else if (target->action == PLAN_RELAY)
			relay(target, image, caller, self);
		else if (passes(target, image, &context))
			act(target, image, caller, self);
	} while (!target++->is_last);
}

void route_follow_and_leave(const struct target *route, const void *image, const void *caller,
			    struct thread *self)
{
	route_follow(route, image, caller, self);
	thread_leave(self);
}

/* The usual routes have one target, and each kind has a function that does nothing else. */

static ALWAYS_INLINE bool record_quickly(const struct target *route, const void *image,
					 const void *context)
{
	uint64_t now;

	return clock_try_read(route->clock, &now) &&
	       ring_try_write(route->writer, &route->recipe, now, image, context);
}

static void just_record(const struct target *route, const void *image, const void *caller UNUSED,
			struct thread *self)
{
	if (likely(record_quickly(route, image, self)))
		thread_leave(self);
	else
		route_follow_and_leave(route, image, NULL, self);
}

/* A signal handler's firing takes another way, which leaves the thread's `ip` alone. */
static void just_record_with_context(const struct target *route, const void *image,
				     const void *caller, struct thread *self)
{
	self->context.ip = (uintptr_t)caller;
	if (likely((context_is_current(self) || !(route->recorded & FIRING_PROCNAME)) &&
		   record_quickly(route, image, &self->context)))
		thread_leave(self);
	else
		route_follow_and_leave(route, image, (const void *)(uintptr_t)self->context.ip,
				       self);
}

static void just_filter(const struct target *route, const void *image, const void *caller,
			struct thread *self)
{
	if (unlikely(route->native_filter(image, NULL, ebpf_helpers)))
		act(route, image, caller, self);
	thread_leave(self);
}

static void just_run(const struct target *route, const void *image, const void *caller,
		     struct thread *self)
{
	run_clauses(route, image, caller, self);
	thread_leave(self);
}

static route_follower follower_of(const struct target *route)
{
	if (!route->is_last || route->members)
		return route_follow_and_leave;
	if (route->action == PLAN_RUN)
		return just_run;
	if (route->action == PLAN_RELAY)
		return route_follow_and_leave;
	if (route->filter && !route->precheck.is_whole)
		return route->native_filter ? just_filter : route_follow_and_leave;
	if (route->action == PLAN_COUNT)
		return NULL;
	if (route->action != PLAN_RECORD || !route->is_quick || !route->clock ||
	    route->recorded & ~CONTEXT_STEADY)
		return route_follow_and_leave;
	return route->recorded ? just_record_with_context : just_record;
}

void route_tune(struct target *route)
{
	if (route->is_last && route->filter && route->filter->precheck.is_set) {
		route->precheck = route->filter->precheck;
		route->beyond_precheck = follower_of(route);
	} else {
		route->follow = follower_of(route);
	}
}
