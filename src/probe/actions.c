#include "probe/actions.h"

#include <pthread.h>
#include <sched.h>
#include <string.h>
#include <sys/prctl.h>

#include "bpf/helpers.h"
#include "bpf/interpret.h"

#define IDS_SIZE (2 * sizeof(int32_t))
/* Larger than any sub-buffer, yet small enough to add up. */
#define TOO_LARGE (1ULL << 40)

_Static_assert(offsetof(struct firing_context, vtid) ==
		       offsetof(struct firing_context, vpid) + sizeof(int32_t),
	       "the ids are copied together");

static ALWAYS_INLINE struct piece gather(const struct step *step, const char *image)
{
	uint64_t count = step->count;
	const char *data;
	size_t size, present;

	if (step->kind == STEP_SCALARS)
		return (struct piece){ image + step->offset, count };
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

/* Writes `prefix`, then the fields. With `fields_size`, their size is put there first. */
static ALWAYS_INLINE void write_fields(const struct target *target, const void *image,
				       const void *prefix, size_t prefix_size,
				       uint64_t *fields_size)
{
	struct piece pieces[2 + target->step_count];
	struct record record = { .id = target->id, .pieces = pieces, .piece_count = 1 };

	if (prefix_size)
		pieces[record.piece_count++] = (struct piece){ prefix, prefix_size };
	for (uint32_t i = 0; i < target->step_count; i++) {
		struct piece piece = gather(&target->steps[i], image);

		pieces[record.piece_count++] = piece;
		record.size += piece.size + piece.zeros;
	}
	if (fields_size)
		*fields_size = record.size;
	record.size += prefix_size;
	ring_write(target->writer, &record);
}

static NOINLINE void record_any(const struct target *target, const void *image,
				const struct thread *self)
{
	write_fields(target, image, &self->context.vpid, target->with_ids ? IDS_SIZE : 0, NULL);
}

static void record(const struct target *target, const void *image, const struct thread *self)
{
	if (!target->is_plain ||
	    !ring_try_write(target->writer, target->id, &self->context.vpid,
			    target->with_ids ? IDS_SIZE : 0, image, target->plain_size))
		record_any(target, image, self);
}

static NOINLINE void notify(const struct target *target, const void *image,
			    const struct firing_context *context)
{
	struct plan_notice notice = { 0 };

	if (target->members)
		notice.context = *context;
	write_fields(target, image, &notice, sizeof(notice), &notice.size);
}

static unsigned current_cpu(void)
{
	int saved_errno = errno, cpu = sched_getcpu();

	errno = saved_errno;
	return (unsigned)cpu;
}

static NOINLINE void fill_context(struct firing_context *context, uint32_t members,
				  const void *caller, struct thread *self)
{
	/* As in LTTng, a thread keeps the name that it had when it was first asked for. */
	if (members & FIRING_PROCNAME && !self->context.procname[0])
		prctl(PR_GET_NAME, self->context.procname);
	*context = self->context;
	context->pthread_id = (uintptr_t)pthread_self();
	context->ip = (uintptr_t)caller;
	context->cpu_id = members & FIRING_CPU_ID ? (int32_t)current_cpu() : 0;
}

static bool passes(const struct target *target, const void *image,
		   const struct firing_context *context)
{
	if (target->native_filter)
		return target->native_filter(image, context, ebpf_helpers);
	return !target->filter || ebpf_interpret((const struct ebpf_program *)(target->filter + 1),
						 image, context, ebpf_helpers);
}

static void act(const struct target *target, const void *image,
		const struct firing_context *context, const struct thread *self)
{
	if (target->action == PLAN_RECORD)
		record(target, image, self);
	else if (target->action == PLAN_NOTIFY)
		notify(target, image, context);
	else if (target->action == ACTION_UNPLANNED)
		fetch_add(target->unplanned, 1);
	else if (!rseq_increment(&target->counter))
		counter_increment_atomically(&target->counter, current_cpu());
}

void route_follow(const struct target *target, const void *image, const void *caller,
		  struct thread *self)
{
	struct firing_context context;

	do {
		if (target->members)
			fill_context(&context, target->members, caller, self);
		if (passes(target, image, &context))
			act(target, image, &context, self);
	} while (!target++->is_last);
}

void route_follow_and_leave(const struct target *route, const void *image, const void *caller,
			    struct thread *self)
{
	route_follow(route, image, caller, self);
	thread_leave(self);
}

/* The usual routes have one target, and each kind has a function that does nothing else. */

static NOINLINE void just_record(const struct target *route, const void *image,
				 const void *caller UNUSED, struct thread *self)
{
	record_any(route, image, self);
	thread_leave(self);
}

static void just_record_plain(const struct target *route, const void *image, const void *caller,
			      struct thread *self)
{
	if (likely(ring_try_write(route->writer, route->id, NULL, 0, image, route->plain_size)))
		thread_leave(self);
	else
		just_record(route, image, caller, self);
}

static void just_record_plain_with_ids(const struct target *route, const void *image,
				       const void *caller, struct thread *self)
{
	if (likely(ring_try_write(route->writer, route->id, &self->context.vpid, IDS_SIZE, image,
				  route->plain_size)))
		thread_leave(self);
	else
		just_record(route, image, caller, self);
}

static void just_filter(const struct target *route, const void *image, const void *caller UNUSED,
			struct thread *self)
{
	if (unlikely(route->native_filter(image, NULL, ebpf_helpers)))
		act(route, image, NULL, self);
	thread_leave(self);
}

static route_follower follower_of(const struct target *route)
{
	if (!route->is_last || route->members)
		return route_follow_and_leave;
	if (route->filter)
		return route->native_filter ? just_filter : route_follow_and_leave;
	if (route->action == PLAN_COUNT)
		return NULL;
	if (route->action != PLAN_RECORD)
		return route_follow_and_leave;
	if (!route->is_plain)
		return just_record;
	return route->with_ids ? just_record_plain_with_ids : just_record_plain;
}

void route_tune(struct target *route)
{
	route->follow = follower_of(route);
}
