/*
 * The plan says what each class does when it fires: the replies of every source, merged. It
 * never changes once published, and may be read only from inside thread_enter().
 */
#pragma once

#include "probe/binding.h"
#include "probe/process.h"
#include "probe/reply.h"
#include "probe/thread.h"

enum target_kind {
	TARGET_END,
	TARGET_RECORD,
	TARGET_UNPLANNED, /* a source could not be asked: count the firing for it */
};

/* The usual routes, which sillage_fire() follows without a loop. */
enum shortcut {
	SHORTCUT_NONE,
	SHORTCUT_RECORD,
	SHORTCUT_RECORD_WITH_IDS
};

struct target {
	uint8_t kind;
	uint8_t shortcut; /* in the first target of a route */
	bool with_ids;
	uint32_t event_id;
	union {
		const struct ring_writer *writer;
		uint64_t *unplanned;
	};
};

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

	/* For each class, its targets up to TARGET_END; NULL if it has none. */
	const struct target *routes[];
};

extern __attribute__((visibility("hidden"))) struct plan *plan_current;

/*
 * The plan, fetched anew if it is older than the board, than the class, or than this process.
 * NULL if there is no memory for one. Keeps errno.
 */
const struct plan *plan_get(const struct sillage_binding *binding);
