/*
 * A record for each thread that fires. It caches the thread's ids, and tells whoever replaces
 * the plan whether the thread may still be using the old one, so that it can be unmapped.
 *
 * Records live in the library's own pages, which fork() wipes, and not in thread-local storage,
 * which goes away with a thread unannounced.
 */
#pragma once

#include "base/atomic.h"
#include "base/macros.h"
#include "druntime/fire.h"
#include "probe/hardware.h"

struct thread {
	/* Outside the library: `home`. Inside: the era in which it came in, which is odd. */
	_Alignas(64) uintptr_t state;
	uintptr_t home;	    /* the address of the thread's `thread_self`; 0 in a free record */
	uintptr_t named_in; /* the era in which the thread's name was read */
	struct firing_context context;

	uint64_t read_at; /* the clock tick in which the `known` members of the context were read */
	uint32_t known;
	struct hardware hardware;
	struct d_thread script;
};

#define THREAD_LOCAL __thread __attribute__((tls_model("initial-exec"), visibility("hidden")))

/* Never NULL, but not the thread's own record before its first firing, nor after a fork. */
extern THREAD_LOCAL struct thread *thread_self;
extern __attribute__((visibility("hidden"))) uintptr_t thread_era;

/* NULL if the thread has no record, or is inside already because this is a signal handler. */
static ALWAYS_INLINE struct thread *thread_try_enter(void)
{
	struct thread *self = thread_self;

	if (unlikely(load_relaxed(&self->state) != (uintptr_t)&thread_self))
		return NULL;
	store_relaxed(&self->state, load_acquire(&thread_era));
	compiler_barrier(); /* the processor's part is left to the delay in thread_may_see() */
	return self;
}

static ALWAYS_INLINE void thread_leave(struct thread *self)
{
	store_release(&self->state, self->home);
}

/* Enters in any case. Returns NULL without memory; else pass `*outer` to thread_leave_to(). */
struct thread *thread_enter(uintptr_t *outer);

static inline void thread_leave_to(struct thread *self, uintptr_t outer)
{
	store_release(&self->state, outer);
}

/* When something stopped being reachable. */
struct retirement {
	uintptr_t era;
	uint64_t time;
};

struct retirement thread_retire(void);
/* Whether a thread might still be using what was retired then. */
bool thread_may_see(const struct retirement *retirement);
