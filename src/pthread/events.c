#include "pthread/events.h"

#include <dlfcn.h>
#include <errno.h>
#include <unistd.h>

#include "event/class.h"
#include "probe/state.h"
#include "pthread/libc.h"

#define LEVEL 13

/* clang-format off */
#define HEX(name) { name, SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_UNSIGNED, 8, SILLAGE_FIELD_HEX }
#define NUMBER(name) { name, SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_SIGNED, 8 }
#define AT HEX("caller")
#define RESULT AT, { "result", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_UNSIGNED, 1 }
#define HOW RESULT, { "how", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_UNSIGNED, 1, .entries = how_entries }
#define EVENT(event, name, ...) \
	[event] = &(struct sillage_event){ \
		{ "pthread:" name, (const struct sillage_field[]){ __VA_ARGS__, { NULL } }, LEVEL }, \
		.site = &sites[event], \
	}

static struct sillage_event *const events[EVENT_COUNT] CLASS_LIST("sillage_events") = {
	EVENT(THREAD_CREATE, "pthread_create", HEX("thread"), HEX("attr"), HEX("start_routine"), HEX("arg"), RESULT),
	EVENT(THREAD_START, "pthread_start", HEX("thread"), HEX("start_routine"), HEX("arg"), AT),
	EVENT(THREAD_JOIN, "pthread_join", HEX("thread"), AT),
	EVENT(THREAD_JOIN_RET, "pthread_join_ret", HEX("thread"), HEX("retval"), RESULT),
	EVENT(MUTEX_INIT, "mutex_init", HEX("mutex"), RESULT),
	EVENT(MUTEX_DESTROY, "mutex_destroy", HEX("mutex"), RESULT),
	EVENT(MUTEX_ENTRY, "mutex_entry", HEX("mutex"), AT),
	EVENT(MUTEX_ACQUIRED, "mutex_acquired", HEX("mutex"), HOW),
	EVENT(MUTEX_RELEASE, "mutex_release", HEX("mutex"), RESULT),
	EVENT(MUTEX_TIMEDLOCK_ENTRY, "mutex_timedlock_entry", HEX("mutex"), HEX("abstime"), AT),
	EVENT(MUTEX_TIMEDLOCK_ACQUIRED, "mutex_timedlock_acquired", HEX("mutex"), HOW),
	EVENT(RWLOCK_INIT, "rwlock_init", HEX("rwlock"), RESULT),
	EVENT(RWLOCK_DESTROY, "rwlock_destroy", HEX("rwlock"), RESULT),
	EVENT(WRLOCK_ENTRY, "wrlock_entry", HEX("rwlock"), AT),
	EVENT(WRLOCK_ACQUIRE_WRITE, "wrlock_acquire_write", HEX("rwlock"), HOW),
	EVENT(RDLOCK_ENTRY, "rdlock_entry", HEX("rwlock"), AT),
	EVENT(RDLOCK_ACQUIRE_READ, "rdlock_acquire_read", HEX("rwlock"), HOW),
	EVENT(RWLOCK_UNLOCK, "rwlock_unlock", HEX("rwlock"), RESULT),
	EVENT(LOCK_FAILED, "lock_failed", HEX("lock"), HOW),
	EVENT(LLL_LOCK_WAIT, "lll_lock_wait", HEX("futex"), NUMBER("flags"), AT),
	EVENT(LLL_LOCK_WAIT_PRIVATE, "lll_lock_wait_private", HEX("futex"), AT),
	EVENT(LLL_FUTEX_WAKE, "lll_futex_wake", HEX("futex"), NUMBER("count"), NUMBER("flags"), AT),
	EVENT(STACK, "stack", HEX("lock"), AT,
	      { "_frames_length", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_UNSIGNED, 8 },
	      { "frames", SILLAGE_SHAPE_SEQUENCE, SILLAGE_TYPE_UNSIGNED, 8, SILLAGE_FIELD_HEX }),
	EVENT(COND_INIT, "cond_init", HEX("cond"), HEX("attr"), RESULT),
	EVENT(COND_DESTROY, "cond_destroy", HEX("cond"), RESULT),
	EVENT(COND_WAIT, "cond_wait", HEX("cond"), HEX("mutex"), AT),
	EVENT(COND_TIMEDWAIT, "cond_timedwait", HEX("cond"), HEX("mutex"), HEX("abstime"), AT),
	EVENT(COND_WAIT_RET, "cond_wait_ret", HEX("cond"), HEX("mutex"), RESULT),
	EVENT(COND_SIGNAL, "cond_signal", HEX("cond"), AT),
	EVENT(COND_BROADCAST, "cond_broadcast", HEX("cond"), AT),
};
/* clang-format on */

static struct sillage_provider provider = { SILLAGE_ABI, events, events + EVENT_COUNT };
static const uint64_t idle = 0, not_idle = 1;

struct sillage_site sites[EVENT_COUNT] = { [0 ... EVENT_COUNT - 1] = { &idle } };
const uint64_t *board = &not_idle;
bool has_started;
uintptr_t seen_pages[SEEN_PAGES];

/*
 * The constructors of the program's libraries run before ours, and an allocator may take a lock
 * before even libc has its environment. Nothing here allocates, or takes a lock that we wrap.
 */
__attribute__((constructor)) void start_library(void)
{
	int saved_errno = errno;

	libc_find();
	if (environ) {
		sillage_register(&provider);
		store_release(&board, sites[0].board);
		store_release(&has_started, true);
	}
	errno = saved_errno;
}

void see_code(const void *address)
{
	uintptr_t page = (uintptr_t)address >> 12;

	sillage_private_survey(address);
	store_relaxed(&seen_pages[page % SEEN_PAGES], page);
}

/* Unlike dlopen(), this does not depend on who calls it. */
EXPORTED int dlclose(void *handle)
{
	int result;

	ensure_started();
	result = libc.dlclose(handle);
	sillage_private_survey(NULL);
	for (size_t i = 0; i < SEEN_PAGES; i++)
		store_relaxed(&seen_pages[i], 0);
	return result;
}
