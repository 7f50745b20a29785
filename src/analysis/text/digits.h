/*
 * Numbers as printf() writes them, at a tenth of its cost. Each function returns the end of its
 * text, and may scribble on DIGITS_ROOM bytes.
 */
#pragma once

#include <stdint.h>
#include <string.h>

#include "base/macros.h"

#define DIGITS_ROOM 72

/* "000" to "999", each with its NUL, then spare bytes for copies that start inside the last. */
extern const char digit_triples[4 * 1001];

/* %03u, below 1000 */
static inline char *put_triple(char *at, size_t value)
{
	memcpy(at, &digit_triples[4 * value], 4);
	return at + 3;
}

/* %u, below 1000 */
static inline char *put_small(char *at, size_t value)
{
	const size_t zeros = (value < 100) + (value < 10);

	memcpy(at, &digit_triples[4 * value + zeros], 4);
	return at + 3 - zeros;
}

static inline char *put_last_six(char *at, uint32_t value)
{
	return put_triple(put_triple(at, value / 1000 - value / 1000000 * 1000), value % 1000);
}

char *put_large_unsigned(char *at, uint64_t value);

/* %llu. The length comes from comparisons alone, so what follows need not wait for the digits. */
static inline char *put_unsigned(char *at, uint64_t value)
{
	const uint32_t low = (uint32_t)value;

	if (value < 1000)
		return put_small(at, low);
	if (value < 1000000)
		return put_triple(put_small(at, low / 1000), low % 1000);
	if (value >= 1000000000)
		return put_large_unsigned(at, value);
	return put_last_six(put_small(at, low / 1000000), low);
}

/* %lld */
static inline char *put_signed(char *at, int64_t value)
{
	if (likely(value >= 0))
		return put_unsigned(at, value);
	*at = '-';
	return put_unsigned(at + 1, -(uint64_t)value);
}

/* %09u, below 10^9 */
static inline char *put_nanoseconds(char *at, uint32_t value)
{
	return put_last_six(put_triple(at, value / 1000000), value);
}

/* %0*llu, up to 20 digits wide */
char *put_padded(char *at, uint64_t value, unsigned width);
/* At least `width` digits of `bits` bits each, in upper case. */
char *put_radix(char *at, uint64_t value, unsigned bits, unsigned width);
/* %g */
char *put_real(char *at, double value);
