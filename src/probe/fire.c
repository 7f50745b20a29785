#include "probe/plan.h"

#define IDS_SIZE (2 * sizeof(int32_t))

_Static_assert(offsetof(struct firing_context, vtid) ==
		       offsetof(struct firing_context, vpid) + sizeof(int32_t),
	       "the ids are copied together");

static void write_record(const struct target *target, const struct sillage_binding *binding,
			 const void *image, const struct thread *self)
{
	struct piece pieces[2 + binding->step_count];
	struct record record = { .id = target->event_id, .pieces = pieces, .piece_count = 1 };

	if (target->with_ids) {
		pieces[record.piece_count++] = (struct piece){ &self->context.vpid, IDS_SIZE };
		record.size = IDS_SIZE;
	}
	for (uint32_t i = 0; i < binding->step_count; i++) {
		struct piece piece = step_gather(&binding->steps[i], image);

		pieces[record.piece_count++] = piece;
		record.size += piece.size + piece.zeros;
	}
	ring_write(target->writer, &record);
}

static NOINLINE void follow(const struct target *target, const struct sillage_binding *binding,
			    const void *image, const struct thread *self)
{
	for (; target && target->kind != TARGET_END; target++) {
		if (target->kind == TARGET_UNPLANNED)
			fetch_add(target->unplanned, 1);
		else if (!binding->is_plain ||
			 !ring_try_write(target->writer, target->event_id, &self->context.vpid,
					 target->with_ids ? IDS_SIZE : 0, image,
					 binding->plain_size))
			write_record(target, binding, image, self);
	}
}

/* For a thread's first firing, the first after a fork, and one that interrupts another. */
static NOINLINE void fire_with_care(const struct sillage_binding *binding, const void *image)
{
	uintptr_t outer;
	struct thread *self = thread_enter(&outer);
	const struct plan *plan = self ? plan_get(binding) : NULL;

	if (plan)
		follow(plan->routes[binding->index], binding, image, self);
	else
		for (enum source_kind kind = 0; kind < SOURCE_COUNT; kind++)
			fetch_add(&process.life->unplanned[kind].count, 1);
	if (self)
		thread_leave_to(self, outer);
}

static ALWAYS_INLINE bool take_shortcut(const struct target *route,
					const struct sillage_binding *binding, const void *image,
					const struct thread *self)
{
	if (likely(route->shortcut == SHORTCUT_RECORD))
		return ring_try_write(route->writer, route->event_id, NULL, 0, image,
				      binding->plain_size);
	if (route->shortcut == SHORTCUT_RECORD_WITH_IDS)
		return ring_try_write(route->writer, route->event_id, &self->context.vpid, IDS_SIZE,
				      image, binding->plain_size);
	return false;
}

void sillage_fire(const struct sillage_binding *binding, const void *image,
		  const void *caller UNUSED)
{
	struct thread *self = thread_try_enter();
	const struct target *route;
	const struct plan *plan;

	if (unlikely(!self)) {
		fire_with_care(binding, image);
		return;
	}
	plan = load_acquire(&plan_current);
	if (unlikely(binding->index >= plan->class_count ||
		     plan->generation != load_relaxed(process.board))) {
		thread_leave(self);
		fire_with_care(binding, image);
		return;
	}
	route = plan->routes[binding->index];
	if (likely(route) && unlikely(!take_shortcut(route, binding, image, self)))
		follow(route, binding, image, self);
	thread_leave(self);
}
