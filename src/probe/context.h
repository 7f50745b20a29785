/* Finding out the context of a firing. What seldom changes is kept in the thread's record. */
#pragma once

#include "probe/thread.h"

/* The members that cost nothing once context_is_current(). */
#define CONTEXT_STEADY (FIRING_VPID | FIRING_VTID | FIRING_PROCNAME | FIRING_PTHREAD_ID | FIRING_IP)

/* A thread's name is read again after each change of plan. */
static ALWAYS_INLINE bool context_is_current(const struct thread *self)
{
	return self->named_in == load_relaxed(&self->state);
}

/* `hardware` names the counters if `members` has any. Keeps errno. */
void context_fill(struct firing_context *context, uint32_t members,
		  const struct perf_counter *hardware, const void *caller, struct thread *self);
/* Keeps errno. */
unsigned context_cpu(void);
