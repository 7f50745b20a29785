#include "bpf/helpers.h"

#include <string.h>

#include "base/macros.h"

#define ORDER(a, b) ((a) < (b) ? EBPF_LESS : (a) > (b) ? EBPF_GREATER : EBPF_EQUAL)

/*
 * sign * mantissa * 2^exponent. Floats are taken apart with integer instructions, since the
 * floating-point unit belongs to the app: using it could raise its flags or spring its traps.
 */
struct number {
	int sign; /* -1, 0 or 1 */
	int exponent;
	uint64_t mantissa; /* its top bit is set, unless the number is zero */
	bool is_nan;
};

static ALWAYS_INLINE struct number normalize(bool negative, uint64_t mantissa, int exponent)
{
	int shift;

	if (!mantissa)
		return (struct number){ 0 };
	shift = __builtin_clzll(mantissa);
	return (struct number){ negative ? -1 : 1, exponent - shift, mantissa << shift };
}

static ALWAYS_INLINE struct number split_float(uint64_t bits, int fraction_bits, int exponent_bits)
{
	const uint64_t one = 1ULL << fraction_bits, fraction = bits & (one - 1);
	const int highest = (1 << exponent_bits) - 1, bias = highest / 2 + fraction_bits;
	const int exponent = (bits >> fraction_bits) & highest;
	const bool negative = (bits >> (fraction_bits + exponent_bits)) & 1;

	if (exponent == highest)
		return (struct number){ negative ? -1 : 1, INT32_MAX, 0, fraction != 0 };
	if (!exponent)
		return normalize(negative, fraction, 1 - bias);
	return normalize(negative, one | fraction, exponent - bias);
}

static ALWAYS_INLINE struct number split(uint64_t bits, enum ebpf_number kind)
{
	if (kind == EBPF_FLOAT64)
		return split_float(bits, 52, 11);
	if (kind == EBPF_FLOAT32)
		return split_float(bits, 23, 8);
	return normalize((int64_t)bits < 0, (int64_t)bits < 0 ? -bits : bits, 0);
}

static uint64_t compare_numbers(uint64_t left, uint64_t left_kind, uint64_t right,
				uint64_t right_kind, uint64_t unused UNUSED)
{
	struct number a = split(left, left_kind), b = split(right, right_kind);

	if (a.is_nan || b.is_nan)
		return EBPF_UNORDERED;
	if (a.sign != b.sign)
		return ORDER(a.sign, b.sign);
	if (a.exponent != b.exponent)
		return ORDER(a.sign * a.exponent, a.sign * b.exponent);
	return a.sign < 0 ? ORDER(b.mantissa, a.mantissa) : ORDER(a.mantissa, b.mantissa);
}

static ALWAYS_INLINE unsigned char byte_at(const char *text, uint64_t limit, uint64_t at)
{
	return text && at < limit ? text[at] : 0;
}

static uint64_t compare_texts(uint64_t left, uint64_t left_limit, uint64_t right,
			      uint64_t right_limit, uint64_t unused UNUSED)
{
	for (uint64_t at = 0;; at++) {
		unsigned char a = byte_at(ebpf_pointer(left), left_limit, at);
		unsigned char b = byte_at(ebpf_pointer(right), right_limit, at);

		if (a != b || !a)
			return ORDER(a, b);
	}
}

/* Whether `text` holds each piece in turn, and ends with the last. */
static bool ends_with_pieces(const char *text, size_t size, const char *piece, uint64_t count)
{
	const char *end = text + size;
	size_t length = strlen(piece);

	for (; count > 1; count--) {
		text = memmem(text, end - text, piece, length);
		if (!text)
			return false;
		text += length;
		piece += length + 1;
		length = strlen(piece);
	}
	return length <= (size_t)(end - text) && !memcmp(end - length, piece, length);
}

static uint64_t match_text(uint64_t address, uint64_t limit, uint64_t pieces, uint64_t stars,
			   uint64_t unused UNUSED)
{
	const char *text = address ? ebpf_pointer(address) : "", *piece = ebpf_pointer(pieces);

	/* Most texts differ at once, and most patterns are a prefix: neither needs the length. */
	for (; *piece; piece++, text++, limit--) {
		if (!limit || *text != *piece)
			return EBPF_UNORDERED;
	}
	if (stars == 1 && !piece[1])
		return EBPF_EQUAL;
	return ends_with_pieces(text, strnlen(text, MIN(limit, (uint64_t)PTRDIFF_MAX)), piece + 1,
				stars)
		       ? EBPF_EQUAL
		       : EBPF_UNORDERED;
}

const ebpf_helper ebpf_helpers[EBPF_HELPER_COUNT] = {
	[EBPF_COMPARE_NUMBERS] = compare_numbers,
	[EBPF_COMPARE_TEXTS] = compare_texts,
	[EBPF_MATCH_TEXT] = match_text,
};
