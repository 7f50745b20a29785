#include <errno.h>
#include <limits.h>
#include <unistd.h>

#include "pthread/contention.h"
#include "pthread/libc.h"

/* Set in either futex word of the lock by a thread that sleeps on it. */
#define FUTEX_USED 2
/* Set in `__readers` by those that wait behind a writer that is preferred. */
#define READERS_WAITING 4

enum side {
	READ,
	WRITE
};

static ALWAYS_INLINE enum event entry_of(enum side side)
{
	return side == WRITE ? WRLOCK_ENTRY : RDLOCK_ENTRY;
}

static ALWAYS_INLINE enum event acquisition_of(enum side side)
{
	return side == WRITE ? WRLOCK_ACQUIRE_WRITE : RDLOCK_ACQUIRE_READ;
}

static ALWAYS_INLINE uint32_t events_of(enum side side)
{
	return BIT(entry_of(side)) | BIT(acquisition_of(side)) | BIT(LOCK_FAILED) |
	       CONTENTION_EVENTS;
}

#define UNLOCK_EVENTS (BIT(RWLOCK_UNLOCK) | BIT(LLL_FUTEX_WAKE) | BIT(STACK))

static int try(pthread_rwlock_t *lock, enum side side)
{
	return (side == WRITE ? libc.pthread_rwlock_trywrlock
			      : libc.pthread_rwlock_tryrdlock)(lock);
}

static int block(pthread_rwlock_t *lock, enum side side, const struct deadline *deadline)
{
	if (!deadline)
		return (side == WRITE ? libc.pthread_rwlock_wrlock
				      : libc.pthread_rwlock_rdlock)(lock);
	if (deadline->has_clock)
		return (side == WRITE ? libc.pthread_rwlock_clockwrlock
				      : libc.pthread_rwlock_clockrdlock)(lock, deadline->clock,
									 deadline->time);
	return (side == WRITE ? libc.pthread_rwlock_timedwrlock
			      : libc.pthread_rwlock_timedrdlock)(lock, deadline->time);
}

static int take(pthread_rwlock_t *lock, enum side side, const struct deadline *deadline,
		const void *caller)
{
	int result;

	if (deadline && !deadline_is_valid(deadline))
		return block(lock, side, deadline);
	result = try(lock, side);
	if (likely(result != EBUSY))
		return result;
	if (load_relaxed(&lock->__data.__cur_writer) == gettid())
		return block(lock, side, deadline);
	wait_begin(lock, lock->__data.__shared, caller);
	result = block(lock, side, deadline);
	wait_end(lock);
	return result;
}

static int conclude(const pthread_rwlock_t *lock, enum side side, int result, enum how how,
		    const void *caller)
{
	fire(result ? LOCK_FAILED : acquisition_of(side), caller, result, how, lock);
	return result;
}

static NOINLINE int traced_lock(pthread_rwlock_t *lock, enum side side,
				const struct deadline *deadline, const void *caller)
{
	ensure_started();
	if (!is_on(acquisition_of(side)) && !any_on(events_of(side)))
		return block(lock, side, deadline);
	fire(entry_of(side), caller, 0, 0, lock);
	return conclude(lock, side, take(lock, side, deadline, caller),
			deadline ? HOW_TIMED : HOW_LOCK, caller);
}

static bool has_waiters(const pthread_rwlock_t *lock)
{
	return (load_relaxed(&lock->__data.__wrphase_futex) |
		load_relaxed(&lock->__data.__writers_futex)) &
		       FUTEX_USED ||
	       load_relaxed(&lock->__data.__readers) & READERS_WAITING;
}

static NOINLINE int traced_unlock(pthread_rwlock_t *lock, const void *caller)
{
	bool wakes;
	int result;

	ensure_started();
	if (!is_on(RWLOCK_UNLOCK) && !any_on(UNLOCK_EVENTS))
		return libc.pthread_rwlock_unlock(lock);
	wakes = has_waiters(lock) && fire_wake(lock, lock->__data.__shared, INT_MAX, caller);
	result = libc.pthread_rwlock_unlock(lock);
	if (wakes)
		fire_stack(lock, caller);
	fire(RWLOCK_UNLOCK, caller, result, 0, lock);
	return result;
}

#define DEFINE_SIDE(name, side)                                                                  \
	EXPORTED int pthread_rwlock_##name(pthread_rwlock_t *lock)                               \
	{                                                                                        \
		return all_idle(events_of(side)) ? libc.pthread_rwlock_##name(lock)              \
						 : traced_lock(lock, side, NULL, CALLER);        \
	}                                                                                        \
                                                                                                 \
	EXPORTED int pthread_rwlock_try##name(pthread_rwlock_t *lock)                            \
	{                                                                                        \
		ensure_started();                                                                \
		return conclude(lock, side, try(lock, side), HOW_TRY, CALLER);                   \
	}                                                                                        \
                                                                                                 \
	EXPORTED int pthread_rwlock_timed##name(pthread_rwlock_t *lock,                          \
						const struct timespec *time)                     \
	{                                                                                        \
		return traced_lock(lock, side, &(struct deadline){ time }, CALLER);              \
	}                                                                                        \
                                                                                                 \
	EXPORTED int pthread_rwlock_clock##name(pthread_rwlock_t *lock, clockid_t clock,         \
						const struct timespec *time)                     \
	{                                                                                        \
		return traced_lock(lock, side, &(struct deadline){ time, clock, true }, CALLER); \
	}

DEFINE_SIDE(rdlock, READ)
DEFINE_SIDE(wrlock, WRITE)

EXPORTED int pthread_rwlock_unlock(pthread_rwlock_t *lock)
{
	return all_idle(UNLOCK_EVENTS) ? libc.pthread_rwlock_unlock(lock)
				       : traced_unlock(lock, CALLER);
}

EXPORTED int pthread_rwlock_init(pthread_rwlock_t *lock, const pthread_rwlockattr_t *attributes)
{
	int result;

	ensure_started();
	result = libc.pthread_rwlock_init(lock, attributes);
	fire(RWLOCK_INIT, CALLER, result, 0, lock);
	return result;
}

EXPORTED int pthread_rwlock_destroy(pthread_rwlock_t *lock)
{
	int result;

	ensure_started();
	result = libc.pthread_rwlock_destroy(lock);
	fire(RWLOCK_DESTROY, CALLER, result, 0, lock);
	return result;
}
