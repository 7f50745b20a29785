/*
 * The keys of a map channel, in the form in which clients get them. A plan may bring 100,000 while
 * its app waits, which is why they are hashed and not in a `struct table`.
 */
#pragma once

#include "base/buffer.h"

#define KEY_REFUSED UINT32_MAX

/* All zeros but for `limit` is an empty set. */
struct keys {
	uint32_t limit, count;
	bool is_full;	    /* some key was refused */
	struct buffer text; /* each key and a NUL; it only grows */
	struct key_slot *slots;
	size_t slot_count;
};

struct key {
	uint32_t index; /* or KEY_REFUSED */
	uint32_t hash;	/* tells apart those that are refused */
};

/* Finds a key, or adds it if there is room. */
int keys_intern(struct keys *keys, const struct buffer *text, struct key *key, struct error *err);
void keys_release(struct keys *keys);
