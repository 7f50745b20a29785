/* A hash table of pointers, for lookups that every event makes. All zeros is an empty one. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct index_key {
	const void *owner; /* never NULL */
	uint64_t first, second;
};

struct index {
	struct index_entry {
		struct index_key key;
		void *value;
	} * entries;
	size_t count, capacity;
	uint64_t seed; /* random, so that no trace can be made to collide */
};

/* Where the key's value is, which is NULL at first; until the next call. NULL without memory. */
void **index_slot(struct index *index, struct index_key key);
void *index_find(const struct index *index, struct index_key key);
void index_release(struct index *index);
