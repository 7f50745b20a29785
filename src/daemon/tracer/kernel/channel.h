/*
 * A kernel channel at work. Its rings come first, and it joins the trace only once its programs are
 * attached: until then it can be dropped without a trace of it left.
 */
#pragma once

#include "daemon/tracer/kernel/sources.h"
#include "daemon/tracer/kernel/targets.h"

struct recording;
struct tracer;

struct kernel_channel {
	const struct channel *channel;
	uint32_t class_id;	    /* its place in the session */
	struct list selections;	    /* one for each of its first rules */
	struct list spares;	    /* those of rules that were taken back, whose events have ids */
	struct kernel_rings *rings; /* NULL until the session starts */
	struct channel_buffer *buffer; /* the recording's; NULL until it has joined the trace */

	struct list events; /* by their ids */
	struct table ids;   /* by the address of the event */
	uint32_t declared_count;
};

/* Finds the events of the rules that are new; with `renews`, of the others too. */
int kernel_channel_select(struct kernel_channel *channel, struct kernel_sources *sources,
			  bool renews, struct error *err);
/* Adds what its rules record, which is declared by then if the channel is in the trace. */
int kernel_channel_aim(struct kernel_channel *channel, struct targets *targets, struct error *err);
/* Does nothing if it is there already. */
int kernel_channel_join_trace(struct kernel_channel *channel, struct tracer *tracer,
			      struct recording *recording, struct error *err);
/* Once no program and no buffer has its rings. */
void kernel_channel_free(void *channel);
