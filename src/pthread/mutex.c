#include "pthread/mutex.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/single_threaded.h>
#include <unistd.h>

#include "pthread/contention.h"
#include "pthread/libc.h"

/* The bits of `__kind`, which process-shared mutexes make part of glibc's ABI. */
#define KIND_TYPE 3
#define KIND_ROBUST 16
#define KIND_INHERITS 32
#define KIND_PROTECTS 64
#define KIND_SHARED 128
/* The word of these holds a thread id. That of the others is 1, or 2 with waiters. */
#define KIND_HAS_TID (KIND_ROBUST | KIND_INHERITS)
#define WORD_STATE 3

#define LOCK_EVENTS (BIT(MUTEX_ENTRY) | BIT(MUTEX_ACQUIRED) | BIT(LOCK_FAILED) | CONTENTION_EVENTS)
#define UNLOCK_EVENTS (BIT(MUTEX_RELEASE) | BIT(LLL_FUTEX_WAKE) | BIT(STACK))

static int kind_of(const pthread_mutex_t *mutex)
{
	return load_relaxed(&mutex->__data.__kind);
}

static unsigned word_of(const pthread_mutex_t *mutex)
{
	return (unsigned)load_relaxed(&mutex->__data.__lock);
}

static bool is_ours(const pthread_mutex_t *mutex)
{
	return (kind_of(mutex) & KIND_HAS_TID ? (int)(word_of(mutex) & FUTEX_TID_MASK)
					      : load_relaxed(&mutex->__data.__owner)) == gettid();
}

static bool checks_owner(const pthread_mutex_t *mutex)
{
	int type = kind_of(mutex) & KIND_TYPE;

	return type == PTHREAD_MUTEX_RECURSIVE || type == PTHREAD_MUTEX_ERRORCHECK;
}

bool mutex_is_anothers(const pthread_mutex_t *mutex)
{
	return (checks_owner(mutex) || kind_of(mutex) & KIND_HAS_TID) && !is_ours(mutex);
}

static ALWAYS_INLINE bool has_waiters(const pthread_mutex_t *mutex)
{
	return word_of(mutex) & (kind_of(mutex) & KIND_HAS_TID ? FUTEX_WAITERS : 2);
}

bool mutex_fire_wake(const pthread_mutex_t *mutex, const void *caller)
{
	bool stays_held = (kind_of(mutex) & KIND_TYPE) == PTHREAD_MUTEX_RECURSIVE &&
			  load_relaxed(&mutex->__data.__count) > 1;

	return has_waiters(mutex) && !stays_held && !mutex_is_anothers(mutex) &&
	       fire_wake(mutex, kind_of(mutex) & KIND_SHARED, 1, caller);
}

static ALWAYS_INLINE int block(pthread_mutex_t *mutex, const struct deadline *deadline)
{
	if (!deadline)
		return libc.pthread_mutex_lock(mutex);
	return deadline->has_clock
		       ? libc.pthread_mutex_clocklock(mutex, deadline->clock, deadline->time)
		       : libc.pthread_mutex_timedlock(mutex, deadline->time);
}

static NOINLINE int wait_for(pthread_mutex_t *mutex, const struct deadline *deadline,
			     const void *caller)
{
	int result;

	if (checks_owner(mutex) && is_ours(mutex))
		return block(mutex, deadline);
	wait_begin(mutex, kind_of(mutex) & KIND_SHARED, caller);
	result = block(mutex, deadline);
	wait_end(mutex);
	return result;
}

/*
 * A failed try shows every wait. But trying is not quite locking for the special kinds (it leaves
 * an unrecoverable mutex locked), and costs an atomic instruction that a lone thread is spared.
 * Those are only looked at.
 */
static ALWAYS_INLINE int take(pthread_mutex_t *mutex, const struct deadline *deadline,
			      const void *caller)
{
	int kind = kind_of(mutex), result;

	if (deadline && !deadline_is_valid(deadline))
		return block(mutex, deadline);
	if (kind & (KIND_HAS_TID | KIND_PROTECTS) ||
	    (__libc_single_threaded && !(kind & KIND_SHARED))) {
		if (!(word_of(mutex) & (kind & KIND_HAS_TID ? FUTEX_TID_MASK : WORD_STATE)))
			return block(mutex, deadline);
	} else if (likely((result = libc.pthread_mutex_trylock(mutex)) != EBUSY)) {
		return result;
	}
	return wait_for(mutex, deadline, caller);
}

static ALWAYS_INLINE int conclude(enum event acquired, const pthread_mutex_t *mutex, int result,
				  enum how how, const void *caller)
{
	if (likely(!result) || result == EOWNERDEAD)
		fire(acquired, caller, result, how, mutex);
	else
		fire(LOCK_FAILED, caller, result, how, mutex);
	return result;
}

static NOINLINE int traced_lock(pthread_mutex_t *mutex, const void *caller)
{
	ensure_started();
	if (!is_on(MUTEX_ACQUIRED) && !any_on(LOCK_EVENTS))
		return libc.pthread_mutex_lock(mutex);
	fire(MUTEX_ENTRY, caller, 0, 0, mutex);
	return conclude(MUTEX_ACQUIRED, mutex, take(mutex, NULL, caller), HOW_LOCK, caller);
}

static int timed_lock(pthread_mutex_t *mutex, const struct deadline *deadline, const void *caller)
{
	ensure_started();
	fire(MUTEX_TIMEDLOCK_ENTRY, caller, 0, 0, mutex, deadline->time);
	return conclude(MUTEX_TIMEDLOCK_ACQUIRED, mutex,
			any_on(CONTENTION_EVENTS) ? take(mutex, deadline, caller)
						  : block(mutex, deadline),
			HOW_TIMED, caller);
}

static int try_lock(pthread_mutex_t *mutex, const void *caller)
{
	ensure_started();
	return conclude(MUTEX_ACQUIRED, mutex, libc.pthread_mutex_trylock(mutex), HOW_TRY, caller);
}

/* Once it is released, the mutex may be freed at any moment. */
static NOINLINE int traced_unlock(pthread_mutex_t *mutex, const void *caller)
{
	bool wakes;
	int result;

	ensure_started();
	if (!is_on(MUTEX_RELEASE) && !any_on(UNLOCK_EVENTS))
		return libc.pthread_mutex_unlock(mutex);
	wakes = unlikely(has_waiters(mutex)) && mutex_fire_wake(mutex, caller);
	result = libc.pthread_mutex_unlock(mutex);
	if (unlikely(wakes))
		fire_stack(mutex, caller);
	if (likely(!result))
		fire(MUTEX_RELEASE, caller, 0, 0, mutex);
	return result;
}

static int destroy(pthread_mutex_t *mutex, const void *caller)
{
	int result;

	ensure_started();
	result = libc.pthread_mutex_destroy(mutex);
	fire(MUTEX_DESTROY, caller, result, 0, mutex);
	return result;
}

EXPORTED int pthread_mutex_lock(pthread_mutex_t *mutex)
{
	return all_idle(LOCK_EVENTS) ? libc.pthread_mutex_lock(mutex) : traced_lock(mutex, CALLER);
}

EXPORTED int pthread_mutex_unlock(pthread_mutex_t *mutex)
{
	return all_idle(UNLOCK_EVENTS) ? libc.pthread_mutex_unlock(mutex)
				       : traced_unlock(mutex, CALLER);
}

EXPORTED int pthread_mutex_trylock(pthread_mutex_t *mutex)
{
	return try_lock(mutex, CALLER);
}

EXPORTED int pthread_mutex_timedlock(pthread_mutex_t *mutex, const struct timespec *time)
{
	return timed_lock(mutex, &(struct deadline){ time }, CALLER);
}

EXPORTED int pthread_mutex_clocklock(pthread_mutex_t *mutex, clockid_t clock,
				     const struct timespec *time)
{
	return timed_lock(mutex, &(struct deadline){ time, clock, true }, CALLER);
}

EXPORTED int pthread_mutex_init(pthread_mutex_t *mutex, const pthread_mutexattr_t *attributes)
{
	int result;

	ensure_started();
	result = libc.pthread_mutex_init(mutex, attributes);
	fire(MUTEX_INIT, CALLER, result, 0, mutex);
	return result;
}

EXPORTED int pthread_mutex_destroy(pthread_mutex_t *mutex)
{
	return destroy(mutex, CALLER);
}

/* In glibc, a C11 mutex is a POSIX one. */

EXPORTED int mtx_lock(mtx_t *mutex)
{
	return c11_result(traced_lock((pthread_mutex_t *)mutex, CALLER));
}

EXPORTED int mtx_unlock(mtx_t *mutex)
{
	return c11_result(traced_unlock((pthread_mutex_t *)mutex, CALLER));
}

EXPORTED int mtx_trylock(mtx_t *mutex)
{
	return c11_result(try_lock((pthread_mutex_t *)mutex, CALLER));
}

EXPORTED int mtx_timedlock(mtx_t *mutex, const struct timespec *time)
{
	return c11_result(timed_lock((pthread_mutex_t *)mutex, &(struct deadline){ time }, CALLER));
}

EXPORTED int mtx_init(mtx_t *mutex, int type)
{
	int result;

	ensure_started();
	result = libc.mtx_init(mutex, type);
	fire(MUTEX_INIT, CALLER, result == thrd_success ? 0 : EINVAL, 0, mutex);
	return result;
}

EXPORTED void mtx_destroy(mtx_t *mutex)
{
	destroy((pthread_mutex_t *)mutex, CALLER);
}
