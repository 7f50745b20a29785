/*
 * Numbers as printf() writes them, at a tenth of its cost. Each function returns the end of its
 * text, and may scribble on DIGITS_ROOM bytes.
 */
#pragma once

#include <endian.h>
#include <stdint.h>
#include <string.h>

#include "base/macros.h"

#define DIGITS_ROOM 72
#define ASCII_ZEROS 0x3030303030303030

/* The eight digits of a number below 10^8, one to a byte, the first in the lowest. */
static inline uint64_t digits_spread(uint32_t value)
{
	uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
	uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
	uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;

	return tens | (twos - 10 * tens) << 8;
}

static inline void digits_store(char *at, uint64_t spread)
{
	uint64_t text = htole64(spread | ASCII_ZEROS);

	memcpy(at, &text, sizeof(text));
}

char *put_large_unsigned(char *at, uint64_t value);

/* %llu */
static inline char *put_unsigned(char *at, uint64_t value)
{
	uint64_t spread;
	unsigned zeros;

	if (value >= 100000000)
		return put_large_unsigned(at, value);
	spread = digits_spread(value);
	zeros = __builtin_ctzll(spread | 1ULL << 56) / 8;
	digits_store(at, spread >> 8 * zeros);
	return at + 8 - zeros;
}

/* %lld */
static inline char *put_signed(char *at, int64_t value)
{
	*at = '-';
	return put_unsigned(at + (value < 0), value < 0 ? -(uint64_t)value : (uint64_t)value);
}

/* %09u, below 10^9 */
static inline char *put_nanoseconds(char *at, uint32_t value)
{
	*at = (char)('0' + value / 100000000);
	digits_store(at + 1, digits_spread(value % 100000000));
	return at + 9;
}

/* %0*llu, up to 20 digits wide */
char *put_padded(char *at, uint64_t value, unsigned width);
/* At least `width` digits of `bits` bits each, in upper case. */
char *put_radix(char *at, uint64_t value, unsigned bits, unsigned width);
/* %g */
char *put_real(char *at, double value);
