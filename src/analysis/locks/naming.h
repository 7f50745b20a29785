/* Locks and calls in the words of the program's source. The text is untrusted. */
#pragma once

#include "analysis/locks/ledger.h"

/* A function in a call. One that is inlined counts as any other. */
struct spot {
	struct frame frame;
	const struct location *location; /* NULL if the address is in no known object */
	uint64_t address;
};

/* Steps outwards through a call's stack, or through its caller if it has none. */
struct spot_walk {
	struct symbols *symbols;
	const struct lock *lock;
	struct call call;
	size_t address_index, frame_index; /* 0 at first */
};

bool spot_next(struct spot_walk *walk, struct spot *spot);
/* The innermost that is the program's own, and not the C++ library's way to a lock. */
struct spot spot_of(struct symbols *symbols, const struct lock *lock, struct call call);
/* Whether they read the same; an order for sorting. */
int spot_compare(const struct spot *a, const struct spot *b);

/* The function or, failing that, the object and offset, or the address. */
void spot_append_function(struct buffer *out, const struct spot *spot);
/* "transfer (bank.c:40)" */
void spot_append(struct buffer *out, const struct spot *spot);
/* Its symbol, or else where it was initialised or first used. */
void lock_append_name(struct buffer *out, struct symbols *symbols, const struct lock *lock);
/* "mutex", "read", "write" or "condition" */
const char *side_kind_name(const struct side *side);
