/*
 * The plan says what each class does when it fires: the replies of every source, merged. It
 * never changes once published, and may be read only from inside thread_enter().
 */
#pragma once

#include "probe/actions.h"
#include "probe/process.h"
#include "probe/reply.h"

struct plan {
	uint32_t class_count;
	uint64_t generation; /* of the board, read before any source was asked */
	uint64_t token;
	uint64_t ticket;   /* a plan with a higher one was asked for later */
	uint64_t retry_at; /* 0 unless a source failed */
	struct reply *replies[SOURCE_COUNT];

	size_t size;
	struct retirement retirement;
	struct plan *next_retired;

	/* For each class, its first target; NULL if it has none. */
	const struct target *routes[];
};

extern __attribute__((visibility("hidden"))) struct plan *plan_current;

/*
 * The plan, fetched anew if it is older than the board, than the class, or than this process.
 * NULL if there is no memory for one. Keeps errno.
 */
const struct plan *plan_get(const struct sillage_binding *binding);
