/* Cycles: of the orders in which locks were taken, and of threads that wait for each other. */
#pragma once

#include "analysis/locks/ledger.h"

/* Each link wants the lock that the next one holds, and the last that of the first. */
struct cycle {
	size_t count;
	struct link links[];
};

struct cycles {
	struct list shown; /* of struct cycle, in the ledger's memory */
	uint64_t count;	   /* with those that were left out, as too many or too alike */
};

/* The thread asks for a lock, and would wait for it. False without memory. */
bool order_note(struct ledger *ledger, const struct thread *thread, struct side *wanted,
		struct call call);

/* Each of these is for one call, after ledger_finish(). */
int order_find_inversions(struct ledger *ledger, struct cycles *cycles, struct error *err);
int order_find_deadlocks(struct ledger *ledger, struct cycles *cycles, struct error *err);

/* The thread's hold on a lock, or NULL. */
const struct hold *thread_hold_on(const struct thread *thread, const struct lock *lock);
