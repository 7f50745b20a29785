/*
 * A listing is one allocation, since the caller gives it to free(): an array, then what its items
 * point to. The size must be known first; block_room() gives that of each part.
 */
#pragma once

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"

struct block {
	char *next;
};

static inline size_t block_room(size_t size)
{
	return ROUND_UP(size, alignof(max_align_t));
}

static inline size_t block_text_room(const char *text)
{
	return text ? block_room(strlen(text) + 1) : 0;
}

/* Returns the zeroed array, or NULL. */
static inline void *block_start(struct block *block, size_t array_size, size_t other_room)
{
	char *array = calloc(1, block_room(array_size) + other_room + 1);

	block->next = array ? array + block_room(array_size) : NULL;
	return array;
}

static inline void *block_take(struct block *block, size_t size)
{
	void *part = block->next;

	block->next += block_room(size);
	return part;
}

static inline const char *block_copy_text(struct block *block, const char *text)
{
	size_t size = text ? strlen(text) + 1 : 0;

	return text ? memcpy(block_take(block, size), text, size) : NULL;
}
