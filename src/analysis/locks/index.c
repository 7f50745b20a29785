#include "analysis/locks/index.h"

#include <stdlib.h>

#include "base/macros.h"

#define FIRST_CAPACITY 256

static uint64_t mix(uint64_t value)
{
	__uint128_t product = (__uint128_t)value * 0x9e3779b97f4a7c15;

	return (uint64_t)(product >> 64) ^ (uint64_t)product;
}

/* The key's entry, or the free one where it would go. */
static ALWAYS_INLINE struct index_entry *probe(const struct index *index, struct index_key key)
{
	size_t at = mix(mix(mix((uintptr_t)key.owner ^ index->seed) ^ key.first) ^ key.second);

	for (;; at++) {
		struct index_entry *entry = &index->entries[at & (index->capacity - 1)];

		if (!entry->key.owner ||
		    (entry->key.owner == key.owner && entry->key.first == key.first &&
		     entry->key.second == key.second))
			return entry;
	}
}

static NOINLINE bool grow(struct index *index)
{
	struct index larger = { NULL, index->count, MAX(2 * index->capacity, FIRST_CAPACITY) };

	larger.entries = calloc(larger.capacity, sizeof(*larger.entries));
	if (!larger.entries)
		return false;
	larger.seed = index->capacity ? index->seed : (uint64_t)arc4random() << 32 | arc4random();
	for (size_t i = 0; i < index->capacity; i++)
		if (index->entries[i].key.owner)
			*probe(&larger, index->entries[i].key) = index->entries[i];
	free(index->entries);
	*index = larger;
	return true;
}

void **index_slot(struct index *index, struct index_key key)
{
	struct index_entry *entry;

	if (unlikely(4 * index->count >= 3 * index->capacity) && !grow(index))
		return NULL;
	entry = probe(index, key);
	if (!entry->key.owner) {
		entry->key = key;
		index->count++;
	}
	return &entry->value;
}

void *index_find(const struct index *index, struct index_key key)
{
	return index->capacity ? probe(index, key)->value : NULL;
}

void index_release(struct index *index)
{
	free(index->entries);
}
