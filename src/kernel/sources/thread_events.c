#include "kernel/sources/thread_events.h"

/* clang-format off */
#define AT { "caller", FACT_CALLER }
#define RESULT AT, { "result", FACT_RESULT }
#define TAKEN AT, { "result", FACT_GRANT }, { "how", FACT_HOW }
#define MUTEX { "mutex", FACT_LOCK }
#define RWLOCK { "rwlock", FACT_LOCK }
#define FUTEX { "futex", FACT_LOCK }
#define COND { "cond", FACT_ARG0 }
#define THREAD { "thread", FACT_ARG0 }
#define ROUTINE { "start_routine", FACT_ARG2 }, { "arg", FACT_ARG3 }

const struct thread_class thread_classes[] = {
	[THREAD_CREATE] = { "pthread_create", { THREAD, { "attr", FACT_ARG1 }, ROUTINE, RESULT } },
	[THREAD_START] = { "pthread_start", { THREAD, ROUTINE, AT } },
	[THREAD_JOIN] = { "pthread_join", { THREAD, AT } },
	[THREAD_JOIN_RET] = { "pthread_join_ret", { THREAD, { "retval", FACT_JOINED }, RESULT } },
	[COND_INIT] = { "cond_init", { COND, { "attr", FACT_ARG1 }, RESULT } },
	[COND_DESTROY] = { "cond_destroy", { COND, RESULT } },
	[COND_WAIT] = { "cond_wait", { COND, MUTEX, AT } },
	[COND_TIMEDWAIT] = { "cond_timedwait", { COND, MUTEX, { "abstime", FACT_TIME }, AT } },
	[COND_WAIT_RET] = { "cond_wait_ret", { COND, MUTEX, RESULT } },
	[COND_SIGNAL] = { "cond_signal", { COND, AT } },
	[COND_BROADCAST] = { "cond_broadcast", { COND, AT } },
	[MUTEX_INIT] = { "mutex_init", { MUTEX, RESULT } },
	[MUTEX_DESTROY] = { "mutex_destroy", { MUTEX, RESULT } },
	[MUTEX_ENTRY] = { "mutex_entry", { MUTEX, AT } },
	[MUTEX_ACQUIRED] = { "mutex_acquired", { MUTEX, TAKEN } },
	[MUTEX_RELEASE] = { "mutex_release", { MUTEX, RESULT } },
	[MUTEX_TIMEDLOCK_ENTRY] = { "mutex_timedlock_entry", { MUTEX, { "abstime", FACT_TIME }, AT } },
	[MUTEX_TIMEDLOCK_ACQUIRED] = { "mutex_timedlock_acquired", { MUTEX, TAKEN } },
	[RWLOCK_INIT] = { "rwlock_init", { RWLOCK, RESULT } },
	[RWLOCK_DESTROY] = { "rwlock_destroy", { RWLOCK, RESULT } },
	[WRLOCK_ENTRY] = { "wrlock_entry", { RWLOCK, AT } },
	[WRLOCK_ACQUIRE_WRITE] = { "wrlock_acquire_write", { RWLOCK, TAKEN } },
	[RDLOCK_ENTRY] = { "rdlock_entry", { RWLOCK, AT } },
	[RDLOCK_ACQUIRE_READ] = { "rdlock_acquire_read", { RWLOCK, TAKEN } },
	[RWLOCK_UNLOCK] = { "rwlock_unlock", { RWLOCK, RESULT } },
	[LOCK_FAILED] = { "lock_failed", { { "lock", FACT_LOCK }, RESULT, { "how", FACT_HOW } } },
	[LLL_LOCK_WAIT] = { "lll_lock_wait", { FUTEX, { "flags", FACT_FLAGS }, AT } },
	[LLL_LOCK_WAIT_PRIVATE] = { "lll_lock_wait_private", { FUTEX, AT } },
	[LLL_FUTEX_WAKE] = { "lll_futex_wake", { FUTEX, { "count", FACT_COUNT }, { "flags", FACT_FLAGS }, AT } },
};

#define TRIES(acquired) { acquired, IF_TAKEN }, { LOCK_FAILED, IF_NOT_TAKEN }
#define TAKES(entry, acquired) { { entry }, TRIES(acquired) }
#define WAITS(entry) { { entry }, { MUTEX_RELEASE }, { COND_WAIT_RET, ON_RETURN }, { MUTEX_ACQUIRED, IF_TAKEN_AGAIN } }
#define JOINS { { THREAD_JOIN }, { THREAD_JOIN_RET, ON_RETURN } }, .calls_others = true

/* A function that cannot fail in glibc fires at its entry, which takes one breakpoint. */
const struct thread_function thread_functions[] = {
	{ "pthread_create", { { THREAD_CREATE, ON_RETURN } }, .calls_others = true },
	{ "pthread_join", JOINS },
	{ "pthread_tryjoin_np", JOINS },
	{ "pthread_timedjoin_np", JOINS },
	{ "pthread_clockjoin_np", JOINS },
	{ "pthread_mutex_init", { { MUTEX_INIT, ON_RETURN } } },
	{ "pthread_mutex_destroy", { { MUTEX_DESTROY, ON_RETURN } } },
	/* Before those that take a mutex, which must know whether this one has its note. */
	{ "pthread_mutex_unlock", { { MUTEX_RELEASE, IF_DONE } }, .has_notes = true },
	{ "pthread_mutex_lock", TAKES(MUTEX_ENTRY, MUTEX_ACQUIRED), .has_notes = true },
	{ "pthread_mutex_trylock", { TRIES(MUTEX_ACQUIRED) }, HOW_TRY },
	{ "pthread_mutex_timedlock", TAKES(MUTEX_TIMEDLOCK_ENTRY, MUTEX_TIMEDLOCK_ACQUIRED), HOW_TIMED, 1 },
	{ "pthread_mutex_clocklock", TAKES(MUTEX_TIMEDLOCK_ENTRY, MUTEX_TIMEDLOCK_ACQUIRED), HOW_TIMED, 2 },
	{ "pthread_rwlock_init", { { RWLOCK_INIT } } },
	{ "pthread_rwlock_destroy", { { RWLOCK_DESTROY } }, .has_notes = true },
	{ "pthread_rwlock_rdlock", TAKES(RDLOCK_ENTRY, RDLOCK_ACQUIRE_READ) },
	{ "pthread_rwlock_tryrdlock", { TRIES(RDLOCK_ACQUIRE_READ) }, HOW_TRY },
	{ "pthread_rwlock_timedrdlock", TAKES(RDLOCK_ENTRY, RDLOCK_ACQUIRE_READ), HOW_TIMED },
	{ "pthread_rwlock_clockrdlock", TAKES(RDLOCK_ENTRY, RDLOCK_ACQUIRE_READ), HOW_TIMED },
	{ "pthread_rwlock_wrlock", TAKES(WRLOCK_ENTRY, WRLOCK_ACQUIRE_WRITE) },
	{ "pthread_rwlock_trywrlock", { TRIES(WRLOCK_ACQUIRE_WRITE) }, HOW_TRY },
	{ "pthread_rwlock_timedwrlock", TAKES(WRLOCK_ENTRY, WRLOCK_ACQUIRE_WRITE), HOW_TIMED },
	{ "pthread_rwlock_clockwrlock", TAKES(WRLOCK_ENTRY, WRLOCK_ACQUIRE_WRITE), HOW_TIMED },
	{ "pthread_rwlock_unlock", { { RWLOCK_UNLOCK } }, .has_notes = true },
	{ "pthread_cond_init", { { COND_INIT } }, .has_notes = true },
	{ "pthread_cond_destroy", { { COND_DESTROY } }, .has_notes = true },
	{ "pthread_cond_wait", WAITS(COND_WAIT), HOW_COND },
	{ "pthread_cond_timedwait", WAITS(COND_TIMEDWAIT), HOW_COND, 2 },
	{ "pthread_cond_clockwait", WAITS(COND_TIMEDWAIT), HOW_COND, 3 },
	{ "pthread_cond_signal", { { COND_SIGNAL } }, .has_notes = true },
	{ "pthread_cond_broadcast", { { COND_BROADCAST } }, .has_notes = true },
	{ "__lll_lock_wait_private", { { LLL_LOCK_WAIT_PRIVATE } } },
	{ NULL },
};
/* clang-format on */

struct sillage_field thread_field_type(const struct thread_field *field)
{
	struct sillage_field byte = field_integer(field->name, 1, false);

	switch (field->fact) {
	case FACT_HOW:
		byte.entries = how_entries;
		return byte;
	case FACT_RESULT:
	case FACT_GRANT:
		return byte;
	case FACT_COUNT:
	case FACT_FLAGS:
		return field_integer(field->name, 8, true);
	default:
		return field_address(field->name);
	}
}
