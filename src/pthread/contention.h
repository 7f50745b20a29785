/* The events of a thread that has to wait for a lock, and of the one that lets it in. */
#pragma once

#include <time.h>

#include "pthread/events.h"

/* When a wait gives up. */
struct deadline {
	const struct timespec *time;
	clockid_t clock;
	bool has_clock; /* it came from one of the clock* functions */
};

/* glibc refuses others at once or only if it has to wait, depending on the function. */
static inline bool deadline_is_valid(const struct deadline *deadline)
{
	return deadline->time && (unsigned long)deadline->time->tv_nsec < NS_PER_S &&
	       (!deadline->has_clock || deadline->clock == CLOCK_REALTIME ||
		deadline->clock == CLOCK_MONOTONIC);
}

/* Around the call that blocks. */
void wait_begin(const void *lock, bool is_shared, const void *caller);
void wait_end(const void *lock);

/*
 * Before releasing a lock that is marked as having waiters. The mark outlasts them, so this asks
 * whether one of our threads is really there. If so, fires and returns true: then call
 * fire_stack() once the lock is released.
 */
bool fire_wake(const void *lock, bool is_shared, int count, const void *caller);
void fire_stack(const void *lock, const void *caller);
