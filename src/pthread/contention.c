#include "pthread/contention.h"

#include <errno.h>
#include <linux/futex.h>
#include <unwind.h>

#define MOST_FRAMES 128
#define WAITER_BITS 10

/* How many threads wait for the locks whose addresses have each hash. */
static uint32_t waiters[1 << WAITER_BITS];

static uint32_t *waiters_of(const void *lock)
{
	return &waiters[(uintptr_t)lock * 0x9e3779b97f4a7c15 >> (64 - WAITER_BITS)];
}

void wait_begin(const void *lock, bool is_shared, const void *caller)
{
	if (is_shared)
		fire(LLL_LOCK_WAIT, caller, 0, 0, lock, 0);
	else
		fire(LLL_LOCK_WAIT_PRIVATE, caller, 0, 0, lock);
	fire_stack(lock, caller);
	fetch_add(waiters_of(lock), 1);
}

void wait_end(const void *lock)
{
	fetch_add(waiters_of(lock), -1);
}

bool fire_wake(const void *lock, bool is_shared, int count, const void *caller)
{
	if (!is_shared && !load_relaxed(waiters_of(lock)))
		return false;
	fire(LLL_FUTEX_WAKE, caller, 0, 0, lock, count, is_shared ? 0 : FUTEX_PRIVATE_FLAG);
	return true;
}

struct stack {
	const void *caller;
	uint64_t count;
	uint64_t frames[MOST_FRAMES];
};

static _Unwind_Reason_Code add_frame(struct _Unwind_Context *context, void *argument)
{
	struct stack *stack = argument;
	int is_interrupted = 0;
	uintptr_t address = _Unwind_GetIPInfo(context, &is_interrupted);

	/* Our own frames come first. */
	if (address && (stack->count || address == (uintptr_t)stack->caller)) {
		note_code((const void *)address);
		/* Readers look just before each address, as for one that follows a call. */
		stack->frames[stack->count++] = address + !!is_interrupted;
	}
	return stack->count < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/*
 * The unwinder is our own copy of the compiler's. No frames are ever registered with it, so it
 * takes no lock and allocates nothing: it finds the tables through _dl_find_object().
 */
static NOINLINE void unwind_and_fire(const void *lock, const void *caller)
{
	int saved_errno = errno;
	struct stack stack;

	stack.caller = caller;
	stack.count = 0;
	_Unwind_Backtrace(add_frame, &stack);
	errno = saved_errno;
	sillage_fire(sites[STACK].binding,
		     (uint64_t[]){ WORDS(lock, caller, stack.count, stack.frames) }, caller);
}

void fire_stack(const void *lock, const void *caller)
{
	if (is_on(STACK))
		unwind_and_fire(lock, caller);
}
