/*
 * Lengths of time, in little memory, since a program may have millions of locks. Each is cut to
 * its first 7 binary digits and counted; the count, total and longest are exact.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/units.h"

/* All zeros is empty. */
struct durations {
	uint64_t count, total, longest;
	/* In order: a rank in the high 16 bits, and how many have it. None for a single one. */
	uint64_t *buckets;
	uint32_t bucket_count;
};

/* False without memory. */
bool durations_add(struct durations *durations, uint64_t ns);
/* The length that this many hundredths of them do not exceed, within 1%; 0 if there is none. */
uint64_t durations_percentile(const struct durations *durations, unsigned hundredths);
/* counts[i] gets those of i binary digits. */
void durations_by_magnitude(const struct durations *durations, uint64_t counts[65]);
void durations_release(struct durations *durations);

/* "870 ns", "12.5 ms" */
struct label format_duration(uint64_t ns);
