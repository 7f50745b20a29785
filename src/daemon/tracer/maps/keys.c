#include "daemon/tracer/maps/keys.h"

#include <stdlib.h>
#include <string.h>

#include "base/hash.h"

#define FIRST_SLOT_COUNT 64
/* Of the keys of one channel together, so that they fit in a reply. */
#define MOST_TEXT (512U << 20)

struct key_slot {
	uint32_t hash;
	uint32_t index;
	uint32_t end; /* of its text, past the NUL; 0 in a free slot */
	uint32_t length;
};

/* From a secret start: apps choose the names of their events. */
static uint32_t hash_of(const struct buffer *text)
{
	static uint64_t seed;
	uint64_t hash;

	if (!seed)
		arc4random_buf(&seed, sizeof(seed));
	hash = hash_bytes(seed, buffer_bytes(text));
	return (uint32_t)((hash * 0x9e3779b97f4a7c15) >> 32);
}

/* The slot that has the text, or the free one where it would go. NULL is a text that is new. */
static struct key_slot *slot_for(const struct keys *keys, uint32_t hash, const struct buffer *text)
{
	for (size_t place = hash;; place++) {
		struct key_slot *slot = &keys->slots[place & (keys->slot_count - 1)];

		if (!slot->end || (text && slot->hash == hash && slot->length == text->size &&
				   !memcmp(keys->text.data + slot->end - 1 - slot->length,
					   text->data, text->size)))
			return slot;
	}
}

static int grow(struct keys *keys, struct error *err)
{
	struct keys larger = { .slot_count = MAX(2 * keys->slot_count, FIRST_SLOT_COUNT) };

	larger.slots = calloc(larger.slot_count, sizeof(*larger.slots));
	if (!larger.slots)
		return error_no_memory(err);
	for (size_t i = 0; i < keys->slot_count; i++)
		if (keys->slots[i].end)
			*slot_for(&larger, keys->slots[i].hash, NULL) = keys->slots[i];
	free(keys->slots);
	keys->slots = larger.slots;
	keys->slot_count = larger.slot_count;
	return 0;
}

int keys_intern(struct keys *keys, const struct buffer *text, struct key *key, struct error *err)
{
	struct key_slot *slot;

	if (buffer_check(text, err) || (keys->count >= keys->slot_count / 4 * 3 && grow(keys, err)))
		return -1;
	*key = (struct key){ KEY_REFUSED, hash_of(text) };
	slot = slot_for(keys, key->hash, text);
	if (slot->end) {
		key->index = slot->index;
		return 0;
	}
	if (keys->count == keys->limit || keys->text.size + text->size >= MOST_TEXT) {
		keys->is_full = true;
		return 0;
	}
	buffer_append(&keys->text, text->data ? text->data : "", text->size + 1);
	if (buffer_check(&keys->text, err))
		return -1;
	key->index = keys->count++;
	*slot = (struct key_slot){ key->hash, key->index, (uint32_t)keys->text.size,
				   (uint32_t)text->size };
	return 0;
}

void keys_release(struct keys *keys)
{
	buffer_release(&keys->text);
	free(keys->slots);
}
