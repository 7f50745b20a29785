/*
 * Pairs the events of a trace into waits and holds, and keeps the sums for each lock.
 *
 *   waiter   lll_lock_wait* ──── wait ────> acquired ──── hold ────> release
 *   holder   ──── hold ────> lll_futex_wake, release
 *
 * A hold that others wait for ends at the wake, since its release is fired only when the thread
 * runs again. Nothing that is open across a loss of events is paired.
 */
#pragma once

#include "analysis/lock_events.h"
#include "analysis/locks/durations.h"
#include "analysis/locks/index.h"
#include "analysis/symbols/symbols.h"

/* One program, from its start or fork to its exit or exec. */
struct program {
	uint64_t process;   /* for symbols_locate() */
	uint64_t signature; /* of its executable's place; 0 if unknown */
	bool awaits_executable;
	struct thread *threads;
};

struct stack {
	size_t count;
	uint64_t frames[]; /* return addresses, innermost first */
};

/* Where and when something was called. */
struct call {
	uint64_t caller;
	const struct stack *stack; /* or NULL; that of a hold may be from its release */
	int64_t time;
};

/* The waits or the holds of one side of a lock that have the same call. */
struct site {
	struct call call; /* the first */
	uint64_t count, total_ns;
	uint64_t blocked_ns; /* how long other threads waited, together, during these holds */
	struct site *next;
};

/* A mutex, a condition, or the reading or writing of an rwlock. */
struct side {
	struct lock *lock;
	uint64_t acquisitions;
	uint64_t contentions; /* of a condition: its waits */
	uint64_t failed_tries, timeouts, signals;
	struct durations wait, hold;
	struct site *waiters, *holders;
};

struct lock {
	struct program *program;
	uint64_t address;
	enum lock_kind kind;
	bool was_initialised; /* `first` is that call */
	struct call first;
	struct side exclusive;
	struct side *shared; /* NULL until it is read */

	struct thread *owner;
	/* The time that threads have spent waiting, together, up to `waited_until`. */
	uint64_t waiter_count, waited_ns;
	int64_t waited_until;

	/* For order.c. */
	struct link *links, *unexplored, *reached_by;
	uint8_t visit;
	bool is_wanted; /* by some link */
};

struct hold {
	struct side *side;
	struct call call;
	uint64_t depth;
	uint64_t waited_before; /* the lock's `waited_ns` */
	bool has_ended;
	uint64_t length_ns, blocked_ns; /* once it has */
	const struct stack *release_stack;
};

struct thread {
	struct program *program;
	uint64_t id;
	struct thread *next; /* in the program */
	struct hold *holds;  /* oldest first */
	size_t hold_count, hold_capacity;
	struct lock *awaited, *condition; /* or NULL */
	struct call wait, condition_wait;
	uint64_t reads_at; /* the rwlock that it last set out to read, if it did not write since */
	uint8_t visit;	   /* for order.c */
};

/* A thread that held one lock and asked for another. */
struct link {
	struct side *held, *wanted;
	struct call held_at, wanted_at;
	uint64_t thread;
	const struct lock *guard; /* another that was held every time, or NULL */
	bool is_inverted;
	struct link *next; /* from the same lock */
};

/* All zeros, with `symbols` set, is an empty ledger. */
struct ledger {
	struct symbols *symbols;
	struct list programs, locks; /* in order of appearance */
	uint64_t events;	     /* of locks */
	uint64_t untimed;	     /* waits and holds whose end is not known */
	uint64_t link_count;
	bool has_too_many_links;

	bool has_losses;
	int64_t lost_until;
	struct buffer plans; /* by class */
	struct index programs_by_id, threads, locks_by_address, sites, links;
	struct table stacks;
	struct buffer stack_key;
	struct thread *last_thread;
	struct arena arena;
};

/* Whether ledger_take() has any use for a class. */
bool ledger_wants(const struct ctf_event_class *class);
/* In order of time. */
int ledger_take(struct ledger *ledger, const struct ctf_event *event, struct error *err);
/* Events may be missing from now until that time. */
void ledger_note_loss(struct ledger *ledger, int64_t until);
/* After the last event. Threads keep what they hold and await. */
int ledger_finish(struct ledger *ledger, struct error *err);
void ledger_release(struct ledger *ledger);

static inline bool side_is_shared(const struct side *side)
{
	return side == side->lock->shared;
}

/* Of a thread that is waiting for a lock. */
static inline struct side *awaited_side(const struct thread *thread)
{
	struct lock *lock = thread->awaited;

	return lock->shared && thread->reads_at == lock->address ? lock->shared : &lock->exclusive;
}
