#include "analysis/locks/pairing.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/locks/order.h"

/* For one thread at once; past this, its oldest hold is not timed. */
#define MOST_HOLDS 4096
#define MOST_FRAMES 1024

static struct call call_of(const struct occurrence *it)
{
	return (struct call){ lock_field(it->event, it->probe->caller), NULL, it->event->time };
}

static uint64_t elapsed(int64_t from, int64_t to)
{
	return to > from ? (uint64_t)to - (uint64_t)from : 0;
}

static void **lock_slot(const struct occurrence *it)
{
	return index_slot(&it->ledger->locks_by_address,
			  (struct index_key){ it->thread->program, it->address });
}

static NOINLINE struct lock *lock_create(const struct occurrence *it)
{
	struct lock *lock = arena_alloc(&it->ledger->arena, sizeof(*lock));
	struct error err;

	if (!lock || list_append(&it->ledger->locks, lock, &err))
		return NULL;
	*lock = (struct lock){ it->thread->program, it->address, .first = call_of(it),
			       .exclusive.lock = lock };
	return lock;
}

static bool suits(const struct lock *lock, enum lock_kind kind)
{
	return lock->kind == kind || (!(lock->kind && kind) && MAX(lock->kind, kind) != LOCK_COND);
}

/* One of another kind at the same address shows that the memory was reused. */
static struct lock *lock_of(const struct occurrence *it)
{
	void **slot = lock_slot(it);
	struct lock *lock = slot ? *slot : NULL;

	if (slot && (!lock || !suits(lock, it->probe->kind)))
		*slot = lock = lock_create(it);
	if (lock && it->probe->kind)
		lock->kind = it->probe->kind;
	return lock;
}

static struct side *side_of(const struct occurrence *it)
{
	struct lock *lock = lock_of(it);

	if (!lock || !it->probe->reads)
		return lock ? &lock->exclusive : NULL;
	if (!lock->shared && (lock->shared = arena_alloc(&it->ledger->arena, sizeof(struct side))))
		lock->shared->lock = lock;
	return lock->shared;
}

/* Most locks have one site, which stays first in its list and out of the index. */
static struct site *site_in(struct ledger *ledger, struct site **list, struct call call)
{
	struct site *first = *list, **place = first ? &first->next : list, *site;
	void *unindexed = NULL, **slot = &unindexed;

	if (first && first->call.caller == call.caller && first->call.stack == call.stack)
		return first;
	if (first)
		slot = index_slot(&ledger->sites,
				  (struct index_key){ list, call.caller, (uintptr_t)call.stack });
	if (!slot || *slot)
		return slot ? *slot : NULL;
	site = arena_alloc(&ledger->arena, sizeof(*site));
	if (!site)
		return NULL;
	*site = (struct site){ call, .next = *place };
	return *slot = *place = site;
}

static uint64_t waited_by(struct lock *lock, int64_t time)
{
	if (lock->waiter_count)
		lock->waited_ns += lock->waiter_count * elapsed(lock->waited_until, time);
	lock->waited_until = time;
	return lock->waited_ns;
}

static void stop_waiting(struct thread *thread, int64_t time)
{
	waited_by(thread->awaited, time);
	thread->awaited->waiter_count--;
	thread->awaited = NULL;
}

static void forget_wait(struct ledger *ledger, struct thread *thread)
{
	if (!thread->awaited)
		return;
	awaited_side(thread)->contentions++;
	ledger->untimed++;
	stop_waiting(thread, thread->awaited->waited_until);
}

static bool add_wait(const struct occurrence *it, struct side *side, struct call call)
{
	struct site *site = site_in(it->ledger, &side->waiters, call);
	uint64_t length = elapsed(call.time, it->event->time);

	if (!site)
		return false;
	site->count++;
	site->total_ns += length;
	return durations_add(&side->wait, length);
}

static bool end_wait(const struct occurrence *it, struct side *side)
{
	side->contentions++;
	stop_waiting(it->thread, it->event->time);
	return add_wait(it, side, it->thread->wait);
}

static struct hold *find_hold(const struct thread *thread, uint64_t address)
{
	for (size_t i = thread->hold_count; i--;)
		if (thread->holds[i].side->lock->address == address)
			return &thread->holds[i];
	return NULL;
}

static void remove_hold(struct thread *thread, struct hold *hold)
{
	const struct hold *end = thread->holds + --thread->hold_count;

	if (hold->side->lock->owner == thread)
		hold->side->lock->owner = NULL;
	if (hold < end)
		memmove(hold, hold + 1, (size_t)(end - hold) * sizeof(*hold));
}

static void forget_hold(struct ledger *ledger, struct thread *thread, struct hold *hold)
{
	ledger->untimed++;
	remove_hold(thread, hold);
}

/* Its owner has died, or has left the release to another thread. */
static void disown(struct ledger *ledger, struct lock *lock)
{
	struct hold *hold = lock && lock->owner ? find_hold(lock->owner, lock->address) : NULL;

	if (hold)
		forget_hold(ledger, lock->owner, hold);
}

void pairing_forget(struct ledger *ledger, struct thread *thread)
{
	forget_wait(ledger, thread);
	while (thread->hold_count)
		forget_hold(ledger, thread, &thread->holds[thread->hold_count - 1]);
	ledger->untimed += thread->condition != NULL;
	thread->condition = NULL;
}

static bool begin_hold(const struct occurrence *it, struct side *side, struct call call)
{
	struct thread *thread = it->thread;
	struct hold *holds = thread->holds;

	if (thread->hold_count == MOST_HOLDS)
		forget_hold(it->ledger, thread, holds);
	if (thread->hold_count == thread->hold_capacity) {
		holds = reallocarray(holds, 2 * thread->hold_count + 1, sizeof(*holds));
		if (!holds)
			return false;
		thread->holds = holds;
		thread->hold_capacity = 2 * thread->hold_count + 1;
	}
	holds[thread->hold_count++] =
		(struct hold){ side, call, 1, waited_by(side->lock, call.time) };
	if (!side_is_shared(side))
		side->lock->owner = thread;
	return true;
}

static bool on_acquire(const struct occurrence *it)
{
	struct side *side = side_of(it);
	struct thread *thread = it->thread;
	struct call call = call_of(it);
	struct hold *outer;

	if (!side)
		return false;
	side->acquisitions++;
	if (thread->awaited == side->lock) {
		call.stack = thread->wait.stack;
		if (!end_wait(it, side))
			return false;
	}
	forget_wait(it->ledger, thread);
	thread->reads_at = 0;
	if (!it->is_reliable) {
		it->ledger->untimed++;
		return true;
	}
	if (lock_field(it->event, it->probe->result) == EOWNERDEAD)
		disown(it->ledger, side->lock);
	if (side->lock->owner == thread && (outer = find_hold(thread, it->address))) {
		outer->depth++;
		return true;
	}
	if (thread->hold_count && lock_field(it->event, it->probe->how) != HOW_TRY &&
	    !order_note(it->ledger, thread, side, call))
		return false;
	return begin_hold(it, side, call);
}

static void end_hold(struct hold *hold, int64_t time)
{
	if (hold->has_ended)
		return;
	hold->has_ended = true;
	hold->length_ns = elapsed(hold->call.time, time);
	hold->blocked_ns = waited_by(hold->side->lock, time) - hold->waited_before;
}

static bool add_hold(struct ledger *ledger, const struct hold *hold)
{
	struct side *side = hold->side;
	struct call call = hold->call;
	struct site *site;

	call.stack = call.stack ? call.stack : hold->release_stack;
	site = site_in(ledger, &side->holders, call);
	if (!site)
		return false;
	site->count++;
	site->total_ns += hold->length_ns;
	site->blocked_ns += hold->blocked_ns;
	return durations_add(&side->hold, hold->length_ns);
}

static bool on_release(const struct occurrence *it)
{
	struct hold *hold = find_hold(it->thread, it->address);
	bool is_added;

	if (!hold) {
		disown(it->ledger,
		       index_find(&it->ledger->locks_by_address,
				  (struct index_key){ it->thread->program, it->address }));
		return true;
	}
	if (--hold->depth)
		return true;
	end_hold(hold, it->event->time);
	is_added = add_hold(it->ledger, hold);
	remove_hold(it->thread, hold);
	return is_added;
}

static bool on_wake(const struct occurrence *it)
{
	struct hold *hold = find_hold(it->thread, it->address);

	if (hold && hold->depth == 1)
		end_hold(hold, it->event->time);
	return true;
}

static bool on_enter(const struct occurrence *it)
{
	it->thread->reads_at = it->probe->reads ? it->address : 0;
	return side_of(it);
}

static bool on_wait(const struct occurrence *it)
{
	struct thread *thread = it->thread;
	struct lock *lock = lock_of(it);

	if (!lock)
		return false;
	/* A thread that is woken, and finds the lock taken once more, goes on waiting. */
	if (thread->awaited == lock && it->is_reliable)
		return true;
	forget_wait(it->ledger, thread);
	waited_by(lock, it->event->time);
	lock->waiter_count++;
	thread->awaited = lock;
	thread->wait = call_of(it);
	if (!it->is_reliable)
		forget_wait(it->ledger, thread);
	return true;
}

/* The hold and the wait may both be older than the trace. */
static bool on_blocked(const struct occurrence *it)
{
	struct side *side = side_of(it);
	struct occurrence holding = *it;

	holding.thread = it->owner;
	if (side && side->lock->owner != it->owner) {
		disown(it->ledger, side->lock);
		if (!begin_hold(&holding, side, (struct call){ .time = it->event->time }))
			return false;
	}
	return side && on_wait(it);
}

static bool on_fail(const struct occurrence *it)
{
	struct thread *thread = it->thread;
	struct lock *lock = lock_of(it);
	struct side *side;

	if (!lock)
		return false;
	if (thread->awaited != lock) {
		lock->exclusive.failed_tries += lock_field(it->event, it->probe->result) == EBUSY;
		return true;
	}
	side = awaited_side(thread);
	side->timeouts += lock_field(it->event, it->probe->result) == ETIMEDOUT;
	return order_note(it->ledger, thread, side, thread->wait) && end_wait(it, side);
}

static const struct stack *intern_stack(struct ledger *ledger, const struct ctf_value *frames)
{
	size_t count = MIN(frames->count, MOST_FRAMES), size = (1 + count) * sizeof(uint64_t);
	struct stack *stack = (struct stack *)buffer_reserve(&ledger->stack_key, size), *known;
	const struct bytes key = { stack, size };
	struct error err;

	if (!stack)
		return NULL;
	stack->count = count;
	for (size_t i = 0; i < count; i++)
		stack->frames[i] = ctf_element(frames, i).u;
	known = table_find(&ledger->stacks, key);
	if (known)
		return known;
	known = arena_copy(&ledger->arena, stack, size);
	return known && !table_add(&ledger->stacks, key, known, &err) ? known : NULL;
}

static bool on_stack(const struct occurrence *it)
{
	struct thread *thread = it->thread;
	struct hold *hold = find_hold(thread, it->address);
	const struct stack **place = hold ? &hold->release_stack : NULL;

	if (thread->awaited && thread->awaited->address == it->address)
		place = &thread->wait.stack;
	if (!place || !it->probe->frames.type)
		return true;
	*place = intern_stack(it->ledger, ctf_event_field(it->event, it->probe->frames));
	return *place;
}

static bool on_destroy(const struct occurrence *it)
{
	void **slot = lock_slot(it);

	if (slot && !lock_field(it->event, it->probe->result))
		*slot = NULL;
	return slot;
}

static bool on_init(const struct occurrence *it)
{
	struct lock *lock;

	if (lock_field(it->event, it->probe->result))
		return true;
	lock = on_destroy(it) ? lock_of(it) : NULL;
	if (lock)
		lock->was_initialised = true;
	return lock;
}

static bool on_cond_wait(const struct occurrence *it)
{
	struct lock *condition = lock_of(it);

	if (!condition)
		return false;
	condition->exclusive.contentions++;
	it->ledger->untimed += !it->is_reliable;
	it->thread->condition = it->is_reliable ? condition : NULL;
	it->thread->condition_wait = call_of(it);
	return true;
}

/* The condition may have been destroyed since it was signalled. */
static bool on_cond_return(const struct occurrence *it)
{
	struct lock *condition = it->thread->condition;

	it->thread->condition = NULL;
	if (!condition || condition->address != it->address)
		return true;
	condition->exclusive.timeouts += lock_field(it->event, it->probe->result) == ETIMEDOUT;
	return add_wait(it, &condition->exclusive, it->thread->condition_wait);
}

static bool on_cond_signal(const struct occurrence *it)
{
	struct lock *condition = lock_of(it);

	if (condition)
		condition->exclusive.signals++;
	return condition;
}

/* Its id may have been another's. */
static bool on_thread_start(const struct occurrence *it)
{
	pairing_forget(it->ledger, it->thread);
	return true;
}

bool pairing_take(const struct occurrence *occurrence)
{
	static bool (*const handlers[LOCK_ACTION_COUNT])(const struct occurrence *) = {
		[LOCK_INIT] = on_init,
		[LOCK_DESTROY] = on_destroy,
		[LOCK_ENTER] = on_enter,
		[LOCK_WAIT] = on_wait,
		[LOCK_ACQUIRE] = on_acquire,
		[LOCK_FAIL] = on_fail,
		[LOCK_WAKE] = on_wake,
		[LOCK_RELEASE] = on_release,
		[LOCK_STACK] = on_stack,
		[LOCK_COND_WAIT] = on_cond_wait,
		[LOCK_COND_RETURN] = on_cond_return,
		[LOCK_COND_SIGNAL] = on_cond_signal,
		[LOCK_THREAD_START] = on_thread_start,
		[LOCK_BLOCKED] = on_blocked,
	};

	return handlers[occurrence->probe->action](occurrence);
}
