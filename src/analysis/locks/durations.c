#include "analysis/locks/durations.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define FRACTION_BITS 6
#define RANK_SHIFT 48
#define COUNT_MASK ((1ULL << RANK_SHIFT) - 1)

static unsigned digits_of(uint64_t ns)
{
	return ns ? 64 - __builtin_clzll(ns) : 0;
}

static uint64_t rank_of(uint64_t ns)
{
	unsigned shift = digits_of(ns >> (FRACTION_BITS + 1));

	return ((uint64_t)shift << FRACTION_BITS) + (ns >> shift);
}

static uint64_t middle_of(uint64_t bucket)
{
	uint64_t rank = bucket >> RANK_SHIFT, shift = MAX(rank >> FRACTION_BITS, 1) - 1;

	return ((rank - (shift << FRACTION_BITS)) << shift) + (1ULL << shift) / 2;
}

static NOINLINE bool insert(struct durations *durations, size_t at, uint64_t bucket)
{
	size_t count = durations->bucket_count;
	uint64_t *buckets = durations->buckets;

	if (!(count & (count - 1)))
		buckets = reallocarray(buckets, MAX(2 * count, 1), sizeof(*buckets));
	if (!buckets)
		return false;
	memmove(buckets + at + 1, buckets + at, (count - at) * sizeof(*buckets));
	buckets[at] = bucket;
	durations->buckets = buckets;
	durations->bucket_count++;
	return true;
}

static ALWAYS_INLINE bool count_in_bucket(struct durations *durations, uint64_t ns)
{
	uint64_t bucket = rank_of(ns) << RANK_SHIFT;
	size_t at = 0;

	for (size_t left = durations->bucket_count; left; left /= 2)
		at += durations->buckets[at + left / 2] < bucket ? left - left / 2 : 0;
	if (at == durations->bucket_count || (durations->buckets[at] & ~COUNT_MASK) != bucket)
		return insert(durations, at, bucket + 1);
	durations->buckets[at]++;
	return true;
}

bool durations_add(struct durations *durations, uint64_t ns)
{
	if (unlikely(durations->count == 1) && !count_in_bucket(durations, durations->longest))
		return false;
	durations->total += ns;
	durations->longest = MAX(durations->longest, ns);
	return !durations->count++ || count_in_bucket(durations, ns);
}

uint64_t durations_percentile(const struct durations *durations, unsigned hundredths)
{
	uint64_t wanted = (durations->count * hundredths + 99) / 100, seen = 0;

	for (size_t i = 0; wanted < durations->count && i < durations->bucket_count; i++) {
		seen += durations->buckets[i] & COUNT_MASK;
		if (seen >= wanted)
			return MIN(middle_of(durations->buckets[i]), durations->longest);
	}
	return durations->longest;
}

void durations_by_magnitude(const struct durations *durations, uint64_t counts[65])
{
	memset(counts, 0, 65 * sizeof(*counts));
	counts[digits_of(durations->longest)] = durations->count == 1;
	for (size_t i = 0; i < durations->bucket_count; i++)
		counts[digits_of(middle_of(durations->buckets[i]))] +=
			durations->buckets[i] & COUNT_MASK;
}

void durations_release(struct durations *durations)
{
	free(durations->buckets);
}

struct label format_duration(uint64_t ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	double value = (double)ns;
	struct label label;
	size_t unit = 0;

	for (; value >= 999.5 && unit + 1 < ARRAY_SIZE(units); unit++)
		value /= 1000;
	snprintf(label.text, sizeof(label.text), "%.*f %s",
		 unit ? (value < 9.995) + (value < 99.95) : 0, value, units[unit]);
	return label;
}
