/* Numbers of any size, alignment and order. */
#pragma once

#include <endian.h>
#include <string.h>

#include "ctf/read/type.h"

/* Numbers are loaded a word at a time, so this many readable bytes must follow any data. */
#define NUMBER_SLACK 16

static inline uint64_t load_little(const uint8_t *at)
{
	uint64_t word;

	memcpy(&word, at, sizeof(word));
	return le64toh(word);
}

/* The `u` of the value that starts `bit` bits after `data`. */
uint64_t number_read(const struct ctf_type *type, const uint8_t *data, uint64_t bit);

/* A counter after its low bits were seen to be `low`, having wrapped at most once. */
static inline uint64_t counter_extend(uint64_t previous, uint64_t low, uint64_t mask)
{
	return previous + ((low - previous) & mask);
}
