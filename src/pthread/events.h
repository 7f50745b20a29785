/*
 * The pthread:* events. They are ordinary tracepoints, described by hand so that they are there
 * from the first lock that a constructor takes to the last that a destructor does.
 */
#pragma once

#include <sillage/abi.h>
#include <stdbool.h>

#include "base/atomic.h"
#include "base/macros.h"
#include "event/lock_how.h"

enum event {
	THREAD_CREATE,
	THREAD_START,
	THREAD_JOIN,
	THREAD_JOIN_RET,
	MUTEX_INIT,
	MUTEX_DESTROY,
	MUTEX_ENTRY,
	MUTEX_ACQUIRED,
	MUTEX_RELEASE,
	MUTEX_TIMEDLOCK_ENTRY,
	MUTEX_TIMEDLOCK_ACQUIRED,
	RWLOCK_INIT,
	RWLOCK_DESTROY,
	WRLOCK_ENTRY,
	WRLOCK_ACQUIRE_WRITE,
	RDLOCK_ENTRY,
	RDLOCK_ACQUIRE_READ,
	RWLOCK_UNLOCK,
	LOCK_FAILED,
	LLL_LOCK_WAIT,
	LLL_LOCK_WAIT_PRIVATE,
	LLL_FUTEX_WAKE,
	STACK,
	COND_INIT,
	COND_DESTROY,
	COND_WAIT,
	COND_TIMEDWAIT,
	COND_WAIT_RET,
	COND_SIGNAL,
	COND_BROADCAST,
	EVENT_COUNT
};

#define BIT(event) (1U << (event))
#define CONTENTION_EVENTS \
	(BIT(LLL_LOCK_WAIT) | BIT(LLL_LOCK_WAIT_PRIVATE) | BIT(LLL_FUTEX_WAKE) | BIT(STACK))

/* Only in an exported function itself. */
#define CALLER __builtin_return_address(0)

#define SEEN_PAGES 512

#pragma GCC visibility push(hidden)
extern struct sillage_site sites[EVENT_COUNT];
/* Not idle until the library has started. */
extern const uint64_t *board;
extern bool has_started;
/* Of code whose object is known to be in the trace. */
extern uintptr_t seen_pages[SEEN_PAGES];
#pragma GCC visibility pop

/* Whether all of a constant set of events are off. Then libc's functions have been found too. */
static ALWAYS_INLINE bool all_idle(uint32_t events)
{
	uint64_t now = load_relaxed(load_acquire(&board)), differences = 0;

#pragma GCC unroll 32
	for (int event = 0; event < EVENT_COUNT; event++)
		if (events & BIT(event))
			differences |= now ^ load_relaxed(&sites[event].idle_at);
	return likely(!differences);
}

void start_library(void);
void see_code(const void *address);

/* Comes before anything below, and before any use of `libc`. */
static ALWAYS_INLINE void ensure_started(void)
{
	if (unlikely(!load_acquire(&has_started)))
		start_library();
}

static ALWAYS_INLINE bool is_on(enum event event)
{
	return sillage_site_enabled(&sites[event]);
}

/* Brings the stamps up to date for all_idle(), of events that may never come to be fired. */
static ALWAYS_INLINE bool any_on(uint32_t events)
{
	bool is_any = false;

#pragma GCC unroll 32
	for (int event = 0; event < EVENT_COUNT; event++)
		if (events & BIT(event))
			is_any |= is_on(event);
	return is_any;
}

static ALWAYS_INLINE void note_code(const void *address)
{
	uintptr_t page = (uintptr_t)address >> 12;

	if (unlikely(load_relaxed(&seen_pages[page % SEEN_PAGES]) != page))
		see_code(address);
}

/*
 * Fires an event whose fields are some words, the caller's address and then, as far as it has
 * them, `result` and `how`.
 */
#define fire(event, caller, result, how, ...)                                                  \
	do {                                                                                   \
		if (is_on(event)) {                                                            \
			const uint64_t image[] = { WORDS(__VA_ARGS__), (uintptr_t)(caller),    \
						   (uint8_t)(result) | (uint64_t)(how) << 8 }; \
                                                                                               \
			note_code(caller);                                                     \
			sillage_fire(sites[event].binding, image, caller);                     \
		}                                                                              \
	} while (0)

#define WORDS(...) FIFTH(__VA_ARGS__, WORDS_4, WORDS_3, WORDS_2, WORDS_1, )(__VA_ARGS__)
#define FIFTH(a, b, c, d, fifth, ...) fifth
#define WORDS_1(word) (uintptr_t)(word)
#define WORDS_2(word, ...) (uintptr_t)(word), WORDS_1(__VA_ARGS__)
#define WORDS_3(word, ...) (uintptr_t)(word), WORDS_2(__VA_ARGS__)
#define WORDS_4(word, ...) (uintptr_t)(word), WORDS_3(__VA_ARGS__)
