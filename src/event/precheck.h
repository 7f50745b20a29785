/*
 * The part of a filter that compares integer fields with constants, as data. A call into machine
 * code costs more than two such comparisons, so an app makes them itself, and most events that
 * are rejected go no further.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/macros.h"

/*
 * The values from `first` to `first + span`, which may wrap around, of the number whose halves are
 * at two offsets in the image. A 32-bit field is both halves: a read that is wider than the
 * store that it follows would stall.
 */
struct precheck_range {
	uint64_t first, span;
	uint32_t low_at, high_at;
};

struct precheck {
	struct precheck_range ranges[2]; /* an event must be in both */
	bool is_set;
	bool is_whole; /* the filter is true of all that this does not reject */
};

static ALWAYS_INLINE bool precheck_range_holds(const struct precheck_range *range,
					       const char *image)
{
	uint32_t low, high;

	memcpy(&low, image + range->low_at, sizeof(low));
	memcpy(&high, image + range->high_at, sizeof(high));
	return ((uint64_t)high << 32 | low) - range->first <= range->span;
}

static ALWAYS_INLINE bool precheck_rejects(const struct precheck *check, const void *image)
{
	return likely(!precheck_range_holds(&check->ranges[0], image)) ||
	       !precheck_range_holds(&check->ranges[1], image);
}
