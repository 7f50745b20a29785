#include "analysis/locks/order.h"

#include <string.h>

/* Of a thread's holds, the latest that are linked to the next lock; the rest are, through them. */
#define LINKED_HOLDS 16
#define MOST_LINKS 1000000
#define LONGEST_INVERSION 32
#define MOST_SHOWN 100
#define MOST_ALIKE 3

enum {
	UNSEEN,
	ON_PATH,
	DONE
};

static struct index_key key_of(const struct side *held, const struct side *wanted)
{
	return (struct index_key){ held, (uintptr_t)wanted };
}

/* The locks are in the cache, and the index may be far too large to be. */
static struct link *find_link(const struct ledger *ledger, const struct side *held,
			      const struct side *wanted)
{
	return held && wanted && held->lock->links && wanted->lock->is_wanted
		       ? index_find(&ledger->links, key_of(held, wanted))
		       : NULL;
}

const struct hold *thread_hold_on(const struct thread *thread, const struct lock *lock)
{
	for (size_t i = 0; i < thread->hold_count; i++)
		if (thread->holds[i].side->lock == lock)
			return &thread->holds[i];
	return NULL;
}

static bool add_link(struct ledger *ledger, struct link wanted)
{
	void **slot = index_slot(&ledger->links, key_of(wanted.held, wanted.wanted));
	struct link *link = slot ? arena_alloc(&ledger->arena, sizeof(*link)) : NULL;

	if (!link)
		return false;
	*link = wanted;
	link->next = link->held->lock->links;
	*slot = link->held->lock->links = link;
	link->wanted->lock->is_wanted = true;
	ledger->link_count++;
	return true;
}

bool order_note(struct ledger *ledger, const struct thread *thread, struct side *wanted,
		struct call call)
{
	for (size_t i = thread->hold_count - MIN(thread->hold_count, LINKED_HOLDS);
	     i < thread->hold_count; i++) {
		const struct hold *hold = &thread->holds[i];
		const struct side *outermost = thread->holds[0].side;
		const struct lock *guard = i && !side_is_shared(outermost) ? outermost->lock : NULL;
		struct link *link = find_link(ledger, hold->side, wanted);

		if (link)
			link->guard = link->guard == guard ? guard : NULL;
		else if (ledger->link_count == MOST_LINKS)
			ledger->has_too_many_links = true;
		else if (hold->side->lock != wanted->lock &&
			 !add_link(ledger, (struct link){ hold->side, wanted, hold->call, call,
							  thread->id, guard }))
			return false;
	}
	return true;
}

static struct cycle *add_cycle(struct ledger *ledger, struct cycles *cycles, size_t count,
			       struct error *err)
{
	struct cycle *cycle =
		arena_alloc(&ledger->arena, sizeof(*cycle) + count * sizeof(cycle->links[0]));

	if (!cycle || list_append(&cycles->shown, cycle, err)) {
		error_no_memory(err);
		return NULL;
	}
	cycle->count = count;
	return cycle;
}

/* Readers do not wait for readers, and threads that share a guard come one at a time. */
static bool can_deadlock(const struct link *links, size_t count)
{
	bool is_guarded = links->guard;

	for (size_t i = 0; i < count; i++) {
		if (side_is_shared(links[i].wanted) && side_is_shared(links[(i + 1) % count].held))
			return false;
		is_guarded &= links[i].guard == links->guard;
	}
	return !is_guarded;
}

static uint64_t calls_of(const struct link *links, size_t count)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += links[i].held_at.caller * 31 + links[i].wanted_at.caller;
	return sum;
}

static int add_inversion(struct ledger *ledger, struct cycles *cycles, const struct link *links,
			 size_t count, struct error *err)
{
	struct cycle *cycle;
	size_t alike = 0;

	cycles->count++;
	if (cycles->shown.count == MOST_SHOWN)
		return 0;
	list_for_each(cycle, &cycles->shown)
		alike += calls_of(cycle->links, cycle->count) == calls_of(links, count);
	if (alike == MOST_ALIKE)
		return 0;
	cycle = add_cycle(ledger, cycles, count, err);
	if (cycle)
		memcpy(cycle->links, links, count * sizeof(*links));
	return cycle ? 0 : -1;
}

static int find_reverse(struct ledger *ledger, struct cycles *cycles, struct link *link,
			struct error *err)
{
	const struct lock *from = link->wanted->lock, *to = link->held->lock;
	const struct side *const held[] = { &from->exclusive, from->shared };
	const struct side *const wanted[] = { &to->exclusive, to->shared };

	for (unsigned i = 0; i < 4 && !link->is_inverted; i++) {
		struct link *reverse = find_link(ledger, held[i % 2], wanted[i / 2]);
		struct link pair[] = { *link, reverse ? *reverse : *link };

		if (!reverse || !can_deadlock(pair, 2))
			continue;
		link->is_inverted = reverse->is_inverted = true;
		return add_inversion(ledger, cycles, pair, 2, err);
	}
	return 0;
}

/* The link leads back to a lock on the path. */
static int close_path(struct ledger *ledger, struct cycles *cycles, const struct link *link,
		      struct error *err)
{
	struct link path[LONGEST_INVERSION], *first = path + LONGEST_INVERSION;
	const struct lock *start = link->wanted->lock;

	for (size_t count = 1; count <= LONGEST_INVERSION; count++) {
		*--first = *link;
		if (link->held->lock == start)
			return count > 2 && can_deadlock(first, count)
				       ? add_inversion(ledger, cycles, first, count, err)
				       : 0;
		link = link->held->lock->reached_by;
	}
	return 0;
}

/* Depth first, with the way back kept in the locks: a list locked hand over hand is very deep. */
static int explore(struct ledger *ledger, struct cycles *cycles, struct lock *lock,
		   struct error *err)
{
	while (lock) {
		struct link *link = lock->visit == UNSEEN ? lock->links : lock->unexplored;

		lock->visit = link ? ON_PATH : DONE;
		if (!link) {
			lock = lock->reached_by ? lock->reached_by->held->lock : NULL;
			continue;
		}
		lock->unexplored = link->next;
		if (link->is_inverted)
			continue;
		if (link->wanted->lock->visit == ON_PATH && close_path(ledger, cycles, link, err))
			return -1;
		if (link->wanted->lock->visit == UNSEEN) {
			lock = link->wanted->lock;
			lock->reached_by = link;
		}
	}
	return 0;
}

int order_find_inversions(struct ledger *ledger, struct cycles *cycles, struct error *err)
{
	struct lock *lock;

	list_for_each(lock, &ledger->locks)
		for (struct link *link = lock->links; link; link = link->next)
			if (find_reverse(ledger, cycles, link, err))
				return -1;
	list_for_each(lock, &ledger->locks)
		if (lock->visit == UNSEEN && explore(ledger, cycles, lock, err))
			return -1;
	return 0;
}

/* The last thread of the path waits for `holder`, which is on it. */
static int add_deadlock(struct ledger *ledger, struct cycles *cycles, const struct list *path,
			const struct thread *holder, struct error *err)
{
	const struct thread *previous = path->items[path->count - 1];
	size_t first = 0;
	struct cycle *cycle;

	while (path->items[first] != holder)
		first++;
	if (cycles->count++ >= MOST_SHOWN)
		return 0;
	cycle = add_cycle(ledger, cycles, path->count - first, err);
	for (size_t i = 0; cycle && i < cycle->count; i++) {
		const struct thread *thread = path->items[first + i];
		const struct hold *hold = thread_hold_on(thread, previous->awaited);

		cycle->links[i] = (struct link){ hold->side, awaited_side(thread), hold->call,
						 thread->wait, thread->id };
		previous = thread;
	}
	return cycle ? 0 : -1;
}

/* A thread that holds what this one awaits, is waiting too, and may yet be in a cycle. */
static struct thread *next_blocker(const struct thread *thread)
{
	struct thread *other = thread->awaited->owner;

	if (other)
		return other->awaited && other->visit != DONE ? other : NULL;
	for (other = thread->awaited->shared ? thread->program->threads : NULL; other;
	     other = other->next)
		if (other->awaited && other->visit != DONE &&
		    thread_hold_on(other, thread->awaited))
			break;
	return other;
}

static int follow_waits(struct ledger *ledger, struct cycles *cycles, struct thread *thread,
			struct error *err)
{
	struct list path = { 0 };
	int result = list_append(&path, thread, err);

	while (!result && path.count) {
		struct thread *blocker;

		thread = path.items[path.count - 1];
		thread->visit = ON_PATH;
		blocker = next_blocker(thread);
		if (blocker && blocker->visit == UNSEEN) {
			result = list_append(&path, blocker, err);
			continue;
		}
		if (blocker)
			result = add_deadlock(ledger, cycles, &path, blocker, err);
		thread->visit = DONE;
		path.count--;
	}
	list_release(&path, NULL);
	return result;
}

int order_find_deadlocks(struct ledger *ledger, struct cycles *cycles, struct error *err)
{
	const struct program *program;

	list_for_each(program, &ledger->programs)
		for (struct thread *thread = program->threads; thread; thread = thread->next)
			if (thread->awaited && thread->visit == UNSEEN &&
			    follow_waits(ledger, cycles, thread, err))
				return -1;
	return 0;
}
