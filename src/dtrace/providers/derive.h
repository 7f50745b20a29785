/* Events that fire where another does, with other fields. */
#pragma once

#include "kernel/sources/draft.h"

/* A field of the new event. */
struct pick {
	const char *name;
	const char *source; /* the other's field of that name; if it has none, the constant */
	int64_t constant;
};

int event_derive(struct arena *arena, const struct kernel_event *source, const struct pick *picks,
		 size_t count, struct kernel_event *event, struct error *err);
