/* SplitMix64, so that a seed gives the same test on every machine. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/macros.h"

static uint64_t random_state;

static inline uint64_t random_bits(void)
{
	uint64_t bits = random_state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

static inline unsigned random_below(unsigned limit)
{
	return random_bits() % limit;
}

static inline bool one_in(unsigned count)
{
	return !random_below(count);
}

#define RANDOM_ITEM(array) ((array)[random_below(ARRAY_SIZE(array))])

/* Mostly small, or next to a power of two, where the mistakes are. */
static inline uint64_t random_integer(void)
{
	static const int edges[] = { 0, 0, 0, 1, 5, 6, 7, 8, 15, 16, 31, 32, 53, 63 };
	uint64_t value = 1ULL << RANDOM_ITEM(edges);

	value += random_below(3) - 1ULL;
	if (one_in(5))
		value = random_bits();
	return one_in(4) ? -value : value;
}
