/* The contexts of a kernel channel. */
#pragma once

#include "kernel/engine.h"
#include "model/context.h"

/*
 * What a record carries: the fields of its stream, then those of its event alone. Of these, call
 * stacks are declared as the start of the payload: Babeltrace 2.0 aborts on a sequence in an
 * event's own context.
 */
struct kernel_layout {
	uint32_t count;
	uint8_t contexts[KERNEL_MAX_CONTEXTS];
	/* Each up to a NULL name. A call stack has two. */
	struct sillage_field stream_fields[2 * KERNEL_MAX_CONTEXTS + 1];
	struct sillage_field event_fields[KERNEL_MAX_CONTEXTS + 1];
	struct sillage_field payload_fields[2 * KERNEL_MAX_CONTEXTS + 1];
};

int kernel_contexts_validate(const struct list *contexts, struct error *err);
/* For valid contexts. With no event's name, the layout has only what every event has. */
void kernel_layout_init(struct kernel_layout *layout, const struct list *contexts,
			const char *event);
/* The class as a trace declares it, with no level, for free(); or NULL. */
struct sillage_class *kernel_layout_class(const struct kernel_layout *layout,
					  const struct sillage_class *class, struct error *err);
