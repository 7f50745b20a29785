#pragma once

#include <stddef.h>

/* Many allocations that are freed together; all zeros is an empty arena. */
struct arena {
	struct arena_block *last;
	size_t used;
};

/* Zeroed and aligned for any pointer or integer; NULL when memory runs out. */
void *arena_alloc(struct arena *arena, size_t size);
/* A copy of the bytes, followed by a NUL. */
void *arena_copy(struct arena *arena, const void *data, size_t size);
void arena_release(struct arena *arena);
