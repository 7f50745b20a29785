/* The dialect of druntime/machine.h, for a process. The machine is on the stack. */
#pragma once

#include "base/atomic.h"
#include "base/raw.h"
#include "druntime/fire.h"

#define IS_IN_KERNEL false

struct d_machine {
	char *state;
	const struct d_layout *layout;
	const struct d_mapping *mapping;
	struct d_thread *thread;
	const void *caller;
	const void *stack; /* d_fire()'s frame pointer */
	uint64_t signals;  /* to raise, as bits */
	struct d_firing firing;
};

typedef struct d_machine *d_handle;
typedef uint16_t any_16 __attribute__((aligned(1), may_alias));
typedef uint32_t any_32 __attribute__((aligned(1), may_alias));
typedef uint64_t any_64 __attribute__((aligned(1), may_alias));

#define LAYOUT(m, member) ((m)->layout->member)
#define ROUTINE(name, ...) uint64_t name(d_handle m UNUSED, ##__VA_ARGS__)

#define STEP(name, tag) \
	static ALWAYS_INLINE bool name(d_handle m UNUSED, struct tag *s, uint64_t round UNUSED)
#define OUTER_STEP STEP
#define SHORT_STEP STEP
#define REPEAT_SHORT REPEAT
#define REPEAT(m, step, most, state)                                                           \
	for (uint64_t round_ = 0, most_ = (most); round_ < most_ && step(m, &(state), round_); \
	     round_++)                                                                         \
	(void)0

static ALWAYS_INLINE struct d_firing *firing_of(d_handle m)
{
	return &m->firing;
}

static ALWAYS_INLINE void *at(d_handle m, uint64_t offset, uint64_t alignment)
{
	return m->state + (MIN(offset, LAYOUT(m, limit)) & -alignment);
}

static ALWAYS_INLINE void *known_at(d_handle m, uint64_t offset)
{
	return m->state + offset;
}

#define has_own_table(m) (!(m)->firing.shares_table)
#define read_clock() monotonic_ns()
