#include <errno.h>

#include "pthread/contention.h"
#include "pthread/libc.h"
#include "pthread/mutex.h"

#define WAIT_EVENTS                                                                       \
	(BIT(COND_WAIT) | BIT(COND_TIMEDWAIT) | BIT(COND_WAIT_RET) | BIT(MUTEX_RELEASE) | \
	 BIT(MUTEX_ACQUIRED) | BIT(LLL_FUTEX_WAKE) | BIT(STACK))

struct wait {
	const struct cond_functions *version;
	pthread_cond_t *cond;
	pthread_mutex_t *mutex;
	const struct deadline *deadline; /* or NULL */
	const void *caller;
	bool releases;
	int result;
};

static int block(const struct wait *wait)
{
	const struct deadline *deadline = wait->deadline;

	if (!deadline)
		return wait->version->pthread_cond_wait(wait->cond, wait->mutex);
	if (!deadline->has_clock)
		return wait->version->pthread_cond_timedwait(wait->cond, wait->mutex,
							     deadline->time);
	return libc.pthread_cond_clockwait(wait->cond, wait->mutex, deadline->clock,
					   deadline->time);
}

static void announce(struct wait *wait)
{
	if (wait->deadline)
		fire(COND_TIMEDWAIT, wait->caller, 0, 0, wait->cond, wait->mutex,
		     wait->deadline->time);
	else
		fire(COND_WAIT, wait->caller, 0, 0, wait->cond, wait->mutex);
	wait->releases = (!wait->deadline || deadline_is_valid(wait->deadline)) &&
			 !mutex_is_anothers(wait->mutex);
	if (!wait->releases)
		return;
	if (mutex_fire_wake(wait->mutex, wait->caller))
		fire_stack(wait->mutex, wait->caller);
	fire(MUTEX_RELEASE, wait->caller, 0, 0, wait->mutex);
}

/* A cancelled thread has the mutex again too, before the program's handlers run. */
static void conclude(void *argument)
{
	const struct wait *wait = argument;

	fire(COND_WAIT_RET, wait->caller, wait->result, 0, wait->cond, wait->mutex);
	if (wait->releases && wait->result != ENOTRECOVERABLE)
		fire(MUTEX_ACQUIRED, wait->caller, wait->result == EOWNERDEAD ? EOWNERDEAD : 0,
		     HOW_COND, wait->mutex);
}

static NOINLINE void block_and_conclude(struct wait *wait)
{
	wait->result = ECANCELED;
	pthread_cleanup_push(conclude, wait);
	wait->result = block(wait);
	pthread_cleanup_pop(true);
}

/* A session may start during a wait that began untraced, which then fires nothing. */
static int wait_on(struct wait *wait)
{
	ensure_started();
	if (!any_on(WAIT_EVENTS))
		return block(wait);
	announce(wait);
	block_and_conclude(wait);
	return wait->result;
}

static int init(const struct cond_functions *version, pthread_cond_t *cond,
		const pthread_condattr_t *attributes, const void *caller)
{
	int result;

	ensure_started();
	result = version->pthread_cond_init(cond, attributes);
	fire(COND_INIT, caller, result, 0, cond, attributes);
	return result;
}

static int destroy(const struct cond_functions *version, pthread_cond_t *cond, const void *caller)
{
	int result;

	ensure_started();
	result = version->pthread_cond_destroy(cond);
	fire(COND_DESTROY, caller, result, 0, cond);
	return result;
}

static int wake(const struct cond_functions *version, enum event event, pthread_cond_t *cond,
		const void *caller)
{
	ensure_started();
	fire(event, caller, 0, 0, cond);
	return (event == COND_SIGNAL ? version->pthread_cond_signal
				     : version->pthread_cond_broadcast)(cond);
}

#ifdef __x86_64__
#define NAME_AS(function, name, tag) __asm__(".symver " #function ", " #name tag ", remove")
#else
#define NAME_AS(function, name, tag) \
	EXPORTED __typeof__(name)(name) __attribute__((alias(#function)))
#endif

/* Starts the definition of one version of pthread_cond_NAME. */
#define VERSIONED(version, tag, name)                              \
	EXPORTED __typeof__(pthread_cond_##name) version##_##name; \
	NAME_AS(version##_##name, pthread_cond_##name, tag);       \
	int version##_##name

#define DEFINE_VERSION(version, tag)                                                             \
	VERSIONED(version, tag, init)(pthread_cond_t * it, const pthread_condattr_t *attributes) \
	{                                                                                        \
		return init(&libc.version, it, attributes, CALLER);                              \
	}                                                                                        \
	VERSIONED(version, tag, destroy)(pthread_cond_t * it)                                    \
	{                                                                                        \
		return destroy(&libc.version, it, CALLER);                                       \
	}                                                                                        \
	VERSIONED(version, tag, signal)(pthread_cond_t * it)                                     \
	{                                                                                        \
		return wake(&libc.version, COND_SIGNAL, it, CALLER);                             \
	}                                                                                        \
	VERSIONED(version, tag, broadcast)(pthread_cond_t * it)                                  \
	{                                                                                        \
		return wake(&libc.version, COND_BROADCAST, it, CALLER);                          \
	}                                                                                        \
	VERSIONED(version, tag, wait)(pthread_cond_t * it, pthread_mutex_t * mutex)              \
	{                                                                                        \
		return wait_on(&(struct wait){ &libc.version, it, mutex, NULL, CALLER });        \
	}                                                                                        \
	VERSIONED(version, tag, timedwait)                                                       \
	(pthread_cond_t * it, pthread_mutex_t * mutex, const struct timespec *time)              \
	{                                                                                        \
		return wait_on(&(struct wait){ &libc.version, it, mutex,                         \
					       &(struct deadline){ time }, CALLER });            \
	}

DEFINE_VERSION(cond, "@@GLIBC_2.3.2")
#ifdef __x86_64__
DEFINE_VERSION(old_cond, "@GLIBC_2.2.5")
#endif

EXPORTED int pthread_cond_clockwait(pthread_cond_t *cond, pthread_mutex_t *mutex, clockid_t clock,
				    const struct timespec *time)
{
	return wait_on(&(struct wait){ &libc.cond, cond, mutex,
				       &(struct deadline){ time, clock, true }, CALLER });
}

/* In glibc, a C11 condition is a POSIX one. */

EXPORTED int cnd_init(cnd_t *cond)
{
	return c11_result(init(&libc.cond, (pthread_cond_t *)cond, NULL, CALLER));
}

EXPORTED void cnd_destroy(cnd_t *cond)
{
	destroy(&libc.cond, (pthread_cond_t *)cond, CALLER);
}

EXPORTED int cnd_signal(cnd_t *cond)
{
	return c11_result(wake(&libc.cond, COND_SIGNAL, (pthread_cond_t *)cond, CALLER));
}

EXPORTED int cnd_broadcast(cnd_t *cond)
{
	return c11_result(wake(&libc.cond, COND_BROADCAST, (pthread_cond_t *)cond, CALLER));
}

EXPORTED int cnd_wait(cnd_t *cond, mtx_t *mutex)
{
	return c11_result(wait_on(&(struct wait){ &libc.cond, (pthread_cond_t *)cond,
						  (pthread_mutex_t *)mutex, NULL, CALLER }));
}

EXPORTED int cnd_timedwait(cnd_t *cond, mtx_t *mutex, const struct timespec *time)
{
	return c11_result(wait_on(&(struct wait){ &libc.cond, (pthread_cond_t *)cond,
						  (pthread_mutex_t *)mutex,
						  &(struct deadline){ time }, CALLER }));
}
