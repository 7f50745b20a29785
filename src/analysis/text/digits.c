#include "analysis/text/digits.h"

#include <endian.h>
#include <math.h>
#include <stdbool.h>
#include <stdio.h>

/* What %g shows, and the powers of ten that a double holds exactly. */
#define PRECISION 6
static const double powers[] = { 1e0,  1e1,  1e2,  1e3,	 1e4,  1e5,  1e6,  1e7,
				 1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
				 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22 };

/* clang-format off */
#define TEN(p) p "0\0" p "1\0" p "2\0" p "3\0" p "4\0" p "5\0" p "6\0" p "7\0" p "8\0" p "9\0"
#define HUNDRED(p) TEN(p "0") TEN(p "1") TEN(p "2") TEN(p "3") TEN(p "4") \
		   TEN(p "5") TEN(p "6") TEN(p "7") TEN(p "8") TEN(p "9")
const char digit_triples[] = HUNDRED("0") HUNDRED("1") HUNDRED("2") HUNDRED("3") HUNDRED("4")
			     HUNDRED("5") HUNDRED("6") HUNDRED("7") HUNDRED("8") HUNDRED("9");
/* clang-format on */

char *put_large_unsigned(char *at, uint64_t value)
{
	return put_nanoseconds(put_unsigned(at, value / 1000000000), value % 1000000000);
}

char *put_padded(char *at, uint64_t value, unsigned width)
{
	size_t size = put_unsigned(at, value) - at;

	if (size >= width)
		return at + size;
	memmove(at + width - size, at, size);
	memset(at, '0', width - size);
	return at + width;
}

char *put_radix(char *at, uint64_t value, unsigned bits, unsigned width)
{
	unsigned count = MAX((64 - __builtin_clzll(value | 1) + bits - 1) / bits, width);

	for (unsigned i = count; i-- > 0; value >>= bits)
		at[i] = "0123456789ABCDEF"[value & ((1U << bits) - 1)];
	return at + count;
}

/*
 * value * 10^shift, rounded as its exact result would be. One rounded operation cannot cross a
 * half, only land on it; there, the sign of its error decides.
 */
static uint32_t scale(double value, int shift)
{
	const double power = powers[shift < 0 ? -shift : shift];
	const double scaled = shift < 0 ? value / power : value * power;
	const uint32_t whole = (uint32_t)scaled;
	double error;

	if (scaled - whole != 0.5)
		return whole + (scaled - whole > 0.5);
	error = shift < 0 ? fma(-scaled, power, value) : fma(value, power, -scaled);
	return whole + (error > 0 || (error == 0 && whole % 2));
}

#define ASCII_ZEROS 0x3030303030303030

/* The eight digits of a number below 10^8, one to a byte, the first in the lowest. */
static uint64_t digits_spread(uint32_t value)
{
	uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
	uint64_t twos = hundreds | (fours - 100 * hundreds) << 16;
	uint64_t tens = (twos * 103 >> 10) & 0x000f000f000f000f;

	return tens | (twos - 10 * tens) << 8;
}

static void digits_store(char *at, uint64_t spread)
{
	uint64_t text = htole64(spread | ASCII_ZEROS);

	memcpy(at, &text, sizeof(text));
}

/* Six digits, with a point after the first `whole`; zeros that end a fraction are left out. */
static char *put_significand(char *at, uint32_t digits, int whole)
{
	const uint64_t spread = digits_spread(digits) >> 8 * (8 - PRECISION);
	const int count = 8 - __builtin_clzll(spread) / 8;

	digits_store(at, spread);
	if (!whole || count <= whole)
		return at + MAX(count, whole);
	at[whole] = '.';
	digits_store(at + whole + 1, spread >> 8 * whole);
	return at + count + 1;
}

char *put_real(char *at, double value)
{
	const double magnitude = fabs(value);
	uint64_t raw;
	uint32_t digits;
	int exponent;

	if (magnitude != 0 && !(magnitude >= 1e-15 && magnitude < 1e25))
		return at + snprintf(at, DIGITS_ROOM, "%g", value);
	*at = '-';
	at += signbit(value) != 0;
	if (magnitude == 0)
		return put_unsigned(at, 0);
	memcpy(&raw, &magnitude, sizeof(raw));
	/* log10(2) is about 1233 / 4096, so this is the exponent or one less. */
	exponent = ((int)(raw >> 52) - 1023) * 1233 >> 12;
	while ((digits = scale(magnitude, PRECISION - 1 - exponent)) >= 1000000)
		exponent++;
	if (exponent >= 0 && exponent < PRECISION)
		return put_significand(at, digits, exponent + 1);
	if (exponent < 0 && exponent >= -4)
		return put_significand(mempcpy(at, "0.000", 1 - exponent), digits, 0);
	at = put_significand(at, digits, 1);
	*at++ = 'e';
	*at++ = exponent < 0 ? '-' : '+';
	return put_padded(at, exponent < 0 ? -exponent : exponent, 2);
}
