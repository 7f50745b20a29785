/* What is known of the task in which an event fires, with LTTng's names. */
#pragma once

#include "kernel/engine/builder.h"

struct context {
	const char *name, *name_in_filters;
	struct sillage_field fields[3];
	/* Gives the value, or the address of a text. A call stack has none. */
	struct routine routine;
	uint64_t stack_flags;
};

const struct context *context_at(size_t number);
/* NULL if there is none. */
const struct context *context_named(const char *name);
