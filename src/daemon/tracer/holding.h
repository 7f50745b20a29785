/*
 * How a command reaches the buffers of a recording while processes come and go. It cannot keep
 * the tracer's lock while it waits for a consumer, so it holds the recording instead: no buffer is
 * freed meanwhile. All of this is called without the lock.
 */
#pragma once

#include "daemon/tracer/state.h"

/*
 * Returns once the buffers that were already on their way out are in the trace and the legacies,
 * and what the kernel has skipped is among the losses.
 */
void recording_hold(struct tracer *tracer, struct recording *recording);
void recording_let_go(struct tracer *tracer, struct recording *recording);

/* An item of a list of the recording, to which apps may be adding; NULL past its end. */
void *recording_item(struct tracer *tracer, const struct list *list, size_t index);
/* Calls a function for each buffer of a held recording, one at a time, on its consumer's thread. */
void recording_visit(struct tracer *tracer, const struct recording *recording,
		     void (*function)(struct channel_buffer *buffer, void *context), void *context);
/* Writes all that was fired before the call. */
void recording_flush(struct tracer *tracer, struct recording *recording);
