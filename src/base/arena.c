#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

#define FIRST_BLOCK_SIZE 2048
#define LARGEST_BLOCK_SIZE 65536

struct arena_block {
	struct arena_block *previous;
	size_t size;
	char data[];
};

void *arena_alloc(struct arena *arena, size_t size)
{
	struct arena_block *block = arena->last;

	if (size > SIZE_MAX / 2)
		return NULL;
	size = ROUND_UP(size, sizeof(uint64_t));
	if (!block || size > block->size - arena->used) {
		size_t usual = block ? MIN(block->size + block->size / 4, LARGEST_BLOCK_SIZE)
				     : FIRST_BLOCK_SIZE;

		block = calloc(1, sizeof(*block) + MAX(size, usual));
		if (!block)
			return NULL;
		block->previous = arena->last;
		block->size = MAX(size, usual);
		*arena = (struct arena){ block, 0 };
	}
	arena->used += size;
	return block->data + arena->used - size;
}

void *arena_copy(struct arena *arena, const void *data, size_t size)
{
	void *copy = arena_alloc(arena, size + 1);

	return copy && size ? memcpy(copy, data, size) : copy;
}

void arena_release(struct arena *arena)
{
	while (arena->last) {
		struct arena_block *block = arena->last;

		arena->last = block->previous;
		free(block);
	}
}
