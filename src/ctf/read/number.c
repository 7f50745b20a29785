#include "ctf/read/number.h"

#include <byteswap.h>
#include <math.h>

static uint64_t read_bits(const struct ctf_type *type, const uint8_t *at, unsigned skip)
{
	uint64_t word = load_little(at);

	if (type->byte_order == CTF_BIG)
		return (bswap_64(word) << skip | at[8] >> (8 - skip)) >> (64 - type->bits);
	word = word >> skip | (uint64_t)at[8] << 1 << (63 - skip);
	return word & UINT64_MAX >> (64 - type->bits);
}

static uint64_t reverse(uint64_t value, unsigned bits)
{
	uint64_t reversed = 0;

	do {
		reversed = reversed << 1 | (value & 1);
		value >>= 1;
	} while (--bits);
	return reversed;
}

static double from_half(uint64_t raw)
{
	int exponent = (int)(raw >> 10 & 0x1f), fraction = (int)(raw & 0x3ff);
	double magnitude = ldexp(fraction + (exponent ? 0x400 : 0), (exponent ? exponent : 1) - 25);

	if (exponent == 0x1f)
		magnitude = fraction ? NAN : INFINITY;
	return raw >> 15 ? -magnitude : magnitude;
}

static uint64_t widen_real(uint64_t raw, unsigned bits)
{
	union {
		uint32_t raw;
		float real;
	} single = { raw };
	union {
		double real;
		uint64_t raw;
	} wide = { bits == 32 ? single.real : from_half(raw) };

	return wide.raw;
}

uint64_t number_read(const struct ctf_type *type, const uint8_t *data, uint64_t bit)
{
	uint64_t raw = read_bits(type, data + bit / 8, bit % 8);

	if (type->reversed)
		raw = reverse(raw, type->bits);
	if (type->kind == CTF_SIGNED)
		return (int64_t)(raw << (64 - type->bits)) >> (64 - type->bits);
	if (type->kind == CTF_REAL && type->bits < 64)
		return widen_real(raw, type->bits);
	return type->kind == CTF_BOOL ? raw != 0 : raw;
}
