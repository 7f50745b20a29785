/* Arithmetic, and numbers as text. Text is written from its end backwards. */
#include "druntime/routines.h"

#define MOST_BASE 36
#define TEXT_ROOM 80
#define FAMILY_INET 2
#define FAMILY_INET6 10
#define GROUPS 8

static ALWAYS_INLINE uint64_t negated_if(uint64_t value, bool is_negative)
{
	return is_negative ? -value : value;
}

/* Older kernels divide only without signs. */
ROUTINE(do_divide, uint64_t left, uint64_t right, uint64_t how)
{
	bool left_is_negative = how & D_DIVISION_SIGNED && (int64_t)left < 0;
	bool right_is_negative = how & D_DIVISION_SIGNED && (int64_t)right < 0;

	if (!right)
		return fail(m, D_FAULT_DIVISION, 0);
	left = negated_if(left, left_is_negative);
	right = negated_if(right, right_is_negative);
	if (how & D_DIVISION_REMAINDER)
		return negated_if(left % right, left_is_negative);
	return negated_if(left / right, left_is_negative != right_is_negative);
}

ROUTINE(do_rand)
{
	return d_mix(d_mix(fetch_add(&cpu_of(m)->random, 1), do_timestamp(m)), 0) >> 33;
}

static ALWAYS_INLINE uint64_t prepend(d_handle m, uint64_t start, uint64_t character)
{
	*byte_at(m, start - 1) = character;
	return start - 1;
}

struct digits {
	uint64_t start, value, base;
};

STEP(prepend_digit, digits)
{
	uint64_t digit = s->value % s->base;

	s->start = prepend(m, s->start, digit < 10 ? '0' + digit : 'a' + digit - 10);
	s->value /= s->base;
	return s->value;
}

static ALWAYS_INLINE uint64_t prepend_number(d_handle m, uint64_t start, uint64_t value,
					     uint64_t base)
{
	struct digits s = { start, value, base };

	REPEAT(m, prepend_digit, 64, s);
	return s.start;
}

static ALWAYS_INLINE bool check_base(d_handle m, uint64_t base)
{
	return (base >= 2 && base <= MOST_BASE) || fail(m, D_FAULT_OPERATION, 0);
}

ROUTINE(do_lltostr, uint64_t out, uint64_t value, uint64_t base)
{
	bool is_negative = base == 10 && (int64_t)value < 0;
	uint64_t end = spare_of(m, 1) + TEXT_ROOM, start;

	if (!check_base(m, base))
		return 0;
	start = prepend_number(m, end, negated_if(value, is_negative), base);
	if (is_negative)
		start = prepend(m, start, '-');
	else if (base == 16)
		start = prepend(m, prepend(m, start, 'x'), '0');
	else if (base == 8 && value)
		start = prepend(m, start, '0');
	return do_give(m, out, text_make(start, end - start));
}

struct reading {
	uint64_t text, index, base, value;
};

static ALWAYS_INLINE uint64_t peek(d_handle m, const struct reading *s, uint64_t ahead)
{
	return s->index + ahead < text_length(s->text) ? text_byte(m, s->text, s->index + ahead)
						       : 0;
}

STEP(skip_blank, reading)
{
	uint64_t byte = peek(m, s, 0);

	if (byte != ' ' && byte != '\t')
		return false;
	s->index++;
	return true;
}

STEP(read_digit, reading)
{
	uint64_t byte = peek(m, s, 0), letter = (byte | ('a' - 'A')) - 'a';
	uint64_t digit = byte - '0' < 10 ? byte - '0' : letter < 26 ? letter + 10 : MOST_BASE;

	if (digit >= s->base)
		return false;
	s->value = s->value * s->base + digit;
	s->index++;
	return true;
}

ROUTINE(do_strtoll, uint64_t string, uint64_t base)
{
	struct reading s = { check_base(m, base) ? do_text(m, string, 0) : 0, 0, base, 0 };
	uint64_t sign;

	REPEAT(m, skip_blank, text_length(s.text), s);
	sign = peek(m, &s, 0);
	if (sign == '-' || sign == '+')
		s.index++;
	if (base == 16 && peek(m, &s, 0) == '0' && (peek(m, &s, 1) | ('a' - 'A')) == 'x')
		s.index += 2;
	REPEAT(m, read_digit, text_length(s.text), s);
	return negated_if(s.value, sign == '-');
}

struct address {
	uint64_t bytes, start;
	uint64_t run;		     /* of groups of zeros, up to the one in hand */
	uint64_t gap_end, gap_count; /* the longest, which is left out */
	uint64_t group_count;
};

static ALWAYS_INLINE uint64_t group_at(d_handle m, const struct address *s, uint64_t index)
{
	const uint8_t *bytes = byte_at(m, s->bytes + 2 * index);

	return bytes[0] << 8 | bytes[1];
}

OUTER_STEP(prepend_octet, address)
{
	if (round)
		s->start = prepend(m, s->start, '.');
	s->start = prepend_number(m, s->start, *byte_at(m, s->bytes + 2 * GROUPS - 1 - round), 10);
	return true;
}

STEP(measure_gap, address)
{
	s->run = group_at(m, s, round) ? 0 : s->run + 1;
	if (s->run > 1 && s->run > s->gap_count) {
		s->gap_count = s->run;
		s->gap_end = round + 1;
	}
	return true;
}

OUTER_STEP(prepend_group, address)
{
	uint64_t index = s->group_count - 1 - round;

	if (index >= s->gap_end || index < s->gap_end - s->gap_count) {
		if (index != GROUPS - 1)
			s->start = prepend(m, s->start, ':');
		s->start = prepend_number(m, s->start, group_at(m, s, index), 16);
	} else if (index == s->gap_end - 1 || !index) {
		s->start = prepend(m, s->start, ':');
	}
	return true;
}

/* As inet_ntop(3). */
ROUTINE(do_inet_ntop, uint64_t out, uint64_t family, uint64_t address)
{
	uint64_t end = spare_of(m, 1) + TEXT_ROOM, size = family == FAMILY_INET ? 4 : 2 * GROUPS;
	struct address s = { spare_of(m, 0), end, 0, 0, 0, 0 };

	if (family != FAMILY_INET && family != FAMILY_INET6)
		return fail(m, D_FAULT_OPERATION, 0);
	if (!do_fetch(m, s.bytes + 2 * GROUPS - size, address, size))
		return 0;
	if (family == FAMILY_INET6) {
		REPEAT(m, measure_gap, GROUPS, s);
		s.group_count = GROUPS;
		if (s.gap_end == s.gap_count &&
		    (s.gap_count == 6 || (s.gap_count == 5 && group_at(m, &s, 5) == 0xffff)))
			s.group_count = GROUPS - 2;
	}
	if (s.group_count < GROUPS)
		REPEAT(m, prepend_octet, 4, s);
	REPEAT(m, prepend_group, s.group_count, s);
	return do_give(m, out, text_make(s.start, (end - s.start) & 0xff));
}
