#include <errno.h>

#include "base/raw.h"
#include "pthread/contention.h"
#include "pthread/libc.h"

/* What a new thread is to run, from its creation until it has started. */
struct launch {
	union {
		void *(*posix)(void *);
		thrd_start_t c11;
	} routine;
	void *argument;
	const void *caller;
	uint32_t is_taken;
	bool is_mapped;
};

/* The allocator may be the one that is making a thread. */
static struct launch launches[64];

/* NULL if the start is not to be traced. */
static struct launch *launch_create(struct launch wanted)
{
	struct launch *launch = NULL;
	int saved_errno = errno;

	if (!is_on(THREAD_START))
		return NULL;
	for (size_t i = 0; !launch && i < ARRAY_SIZE(launches); i++)
		if (!exchange(&launches[i].is_taken, 1))
			launch = &launches[i];
	wanted.is_taken = 1;
	wanted.is_mapped = !launch;
	launch = launch ? launch : raw_allocate(sizeof(*launch));
	errno = saved_errno;
	if (launch)
		*launch = wanted;
	return launch;
}

static void launch_free(struct launch *launch)
{
	if (launch->is_mapped)
		munmap(launch, sizeof(*launch));
	else
		store_release(&launch->is_taken, 0);
}

static NOINLINE struct launch begin(struct launch *shared)
{
	struct launch launch = *shared;

	launch_free(shared);
	fire(THREAD_START, launch.caller, 0, 0, pthread_self(), launch.routine.posix,
	     launch.argument);
	return launch;
}

static void *start_posix(void *shared)
{
	struct launch launch = begin(shared);

	return launch.routine.posix(launch.argument);
}

static int start_c11(void *shared)
{
	struct launch launch = begin(shared);

	return launch.routine.c11(launch.argument);
}

EXPORTED int pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			    void *(*routine)(void *), void *argument)
{
	struct launch *launch;
	int result;

	ensure_started();
	launch = launch_create((struct launch){ { .posix = routine }, argument, CALLER });
	result = libc.pthread_create(thread, attributes, launch ? start_posix : routine,
				     launch ? launch : argument);
	if (result && launch)
		launch_free(launch);
	fire(THREAD_CREATE, CALLER, result, 0, thread, attributes, routine, argument);
	return result;
}

EXPORTED int thrd_create(thrd_t *thread, thrd_start_t routine, void *argument)
{
	struct launch *launch;
	int result;

	ensure_started();
	launch = launch_create((struct launch){ { .c11 = routine }, argument, CALLER });
	result = libc.thrd_create(thread, launch ? start_c11 : routine, launch ? launch : argument);
	if (result != thrd_success && launch)
		launch_free(launch);
	fire(THREAD_CREATE, CALLER, result == thrd_success ? 0 : EAGAIN, 0, thread, NULL, routine,
	     argument);
	return result;
}

static int join(pthread_t thread, void **place, enum how how, const struct deadline *deadline,
		const void *caller)
{
	void *value = NULL;
	int result;

	ensure_started();
	fire(THREAD_JOIN, caller, 0, 0, thread);
	if (how == HOW_LOCK)
		result = libc.pthread_join(thread, &value);
	else if (how == HOW_TRY)
		result = libc.pthread_tryjoin_np(thread, &value);
	else if (deadline->has_clock)
		result = libc.pthread_clockjoin_np(thread, &value, deadline->clock, deadline->time);
	else
		result = libc.pthread_timedjoin_np(thread, &value, deadline->time);
	if (place && !result)
		*place = value;
	fire(THREAD_JOIN_RET, caller, result, 0, thread, value);
	return result;
}

EXPORTED int pthread_join(pthread_t thread, void **place)
{
	return join(thread, place, HOW_LOCK, NULL, CALLER);
}

EXPORTED int pthread_tryjoin_np(pthread_t thread, void **place)
{
	return join(thread, place, HOW_TRY, NULL, CALLER);
}

EXPORTED int pthread_timedjoin_np(pthread_t thread, void **place, const struct timespec *time)
{
	return join(thread, place, HOW_TIMED, &(struct deadline){ time }, CALLER);
}

EXPORTED int pthread_clockjoin_np(pthread_t thread, void **place, clockid_t clock,
				  const struct timespec *time)
{
	return join(thread, place, HOW_TIMED, &(struct deadline){ time, clock, true }, CALLER);
}

EXPORTED int thrd_join(thrd_t thread, int *place)
{
	void *value = NULL;
	int result = join(thread, &value, HOW_LOCK, NULL, CALLER);

	if (place && !result)
		*place = (int)(uintptr_t)value;
	return c11_result(result);
}
