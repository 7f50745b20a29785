#include "analysis/text/value.h"

#include "analysis/text/digits.h"

/* In UTF-8, the second set of control characters is this byte and one from 0x80 to 0x9f. */
#define C1_LEAD 0xc2
#define HEX 'x'
/* Bytes of a string between two checks for room; each makes at most four. */
#define STRING_STEP (SINK_ROOM / 4 - 2)

static const char escapes[256] = {
	[0 ... 6] = HEX,   ['\a'] = 'a',    ['\b'] = 'b',  ['\t'] = 't',      ['\n'] = 'n',
	['\v'] = 'v',	   ['\f'] = 'f',    ['\r'] = 'r',  [14 ... 26] = HEX, [27] = 'e',
	[28 ... 31] = HEX, ['"'] = '"',	    ['\''] = '\'', ['?'] = '?',	      ['\\'] = '\\',
	[127] = HEX,	   [C1_LEAD] = HEX,
};

static char *put_hex_byte(char *at, uint8_t byte)
{
	at[0] = "0123456789abcdef"[byte >> 4];
	at[1] = "0123456789abcdef"[byte & 0xf];
	return at + 2;
}

static char *put_hex_escape(char *at, uint8_t byte)
{
	*at++ = '\\';
	*at++ = HEX;
	return put_hex_byte(at, byte);
}

static bool starts_c1(const uint8_t *text, const uint8_t *end)
{
	return text[0] == C1_LEAD && text + 1 < end && text[1] >= 0x80 && text[1] < 0xa0;
}

char *put_escaped(const struct style *style, char *at, const char *text, size_t size)
{
	const uint8_t *next = (const uint8_t *)text, *end = next + size;

	while (next < end) {
		const uint8_t *stop = next + MIN(end - next, STRING_STEP);

		for (at = sink_room(style->sink, at); next < stop; next++) {
			const char escape = escapes[*next];

			if (likely(!escape) ||
			    (*next == C1_LEAD && !(style->terminal && starts_c1(next, end)))) {
				*at++ = (char)*next;
			} else if (escape != HEX) {
				*at++ = '\\';
				*at++ = escape;
			} else {
				if (*next == C1_LEAD)
					at = put_hex_escape(at, *next++);
				at = put_hex_escape(at, *next);
			}
		}
	}
	return at;
}

void append_name(const struct style *style, struct buffer *out, const char *name)
{
	for (const uint8_t *at = (const uint8_t *)name; *at; at++) {
		const bool is_c1 = starts_c1(at, at + 2);

		if (style->terminal && (is_c1 || *at < ' ' || *at == 127)) {
			buffer_puts(out, "?");
			at += is_c1;
		} else {
			buffer_append(out, at, 1);
		}
	}
}

static char *put(const struct style *style, char *at, const char *text)
{
	for (at = sink_room(style->sink, at); *text; text++)
		*at++ = *text;
	return at;
}

static char *put_name(const struct style *style, char *at, const char *name)
{
	at = put(style, at, style->colors.name);
	at = style->terminal ? put_escaped(style, at, name, strlen(name))
			     : sink_puts(style->sink, at, name);
	return put(style, put(style, at, style->colors.plain), " = ");
}

static char *put_quoted(const struct style *style, char *at, const char *text, size_t size)
{
	at = put(style, put(style, at, style->colors.value), "\"");
	at = put_escaped(style, at, text, size);
	return put(style, put(style, at, "\""), style->colors.plain);
}

/* Outside base 10, a negative number shows as many bits as its whole digits hold. */
static char *put_in_base(char *at, const struct ctf_value *value)
{
	const struct ctf_type *type = value->type;
	const unsigned base = type->kind == CTF_BITS ? 16 : type->base, bits = __builtin_ctz(base);
	const unsigned width = MIN(ROUND_UP(type->bits, bits), 64);

	if (base == 10)
		return type->kind == CTF_SIGNED ? put_signed(at, value->s)
						: put_unsigned(at, value->u);
	*at++ = '0';
	if (base != 8)
		*at++ = base == 2 ? 'b' : 'x';
	return put_radix(at, value->u & UINT64_MAX >> (64 - width), bits, base == 2 ? width : 1);
}

static char *put_number(const struct style *style, char *at, const struct ctf_value *value)
{
	at = put(style, at, style->colors.value);
	if (value->type->kind == CTF_BOOL)
		at = put(style, at, value->u ? "true" : "false");
	else if (value->type->kind == CTF_REAL)
		at = put_real(at, value->real);
	else
		at = put_in_base(at, value);
	return put(style, at, style->colors.plain);
}

static char *put_enumeration(const struct style *style, char *at, const struct ctf_value *value)
{
	const struct ctf_mapping *mapping = value->type->mappings, *first = NULL;
	size_t count = 0;

	for (size_t i = 0; i < value->type->mapping_count; i++)
		if (ctf_ranges_contain(mapping[i].ranges, value->u) && !count++)
			first = &mapping[i];
	at = put(style, at, count > 1 ? "( { " : "( ");
	if (!count)
		at = put(style, put(style, put(style, at, style->colors.unknown), "<unknown>"),
			 style->colors.plain);
	mapping = first;
	for (size_t left = count; left; mapping++) {
		if (!ctf_ranges_contain(mapping->ranges, value->u))
			continue;
		at = put_quoted(style, at, mapping->label, strlen(mapping->label));
		at = put(style, at, --left ? ", " : "");
	}
	at = put(style, at, count > 1 ? " } : container = " : " : container = ");
	return put(style, put_number(style, at, value), " )");
}

/* The first flag that is set, in the order of their labels, after `previous`. */
static const char *next_flag(const struct ctf_value *value, const char *previous)
{
	const char *next = NULL;

	for (size_t i = 0; i < value->type->mapping_count; i++) {
		const struct ctf_mapping *flag = &value->type->mappings[i];

		if ((!previous || strcmp(flag->label, previous) > 0) &&
		    (!next || strcmp(flag->label, next) < 0) && ctf_mapping_matches(flag, value))
			next = flag->label;
	}
	return next;
}

static char *put_bits(const struct style *style, char *at, const struct ctf_value *value)
{
	const char *flag = next_flag(value, NULL);

	at = put(style, put_number(style, at, value), flag ? " { " : "");
	while (flag) {
		at = put_quoted(style, at, flag, strlen(flag));
		flag = next_flag(value, flag);
		at = put(style, at, flag ? ", " : " }");
	}
	return at;
}

static char *put_blob(const struct style *style, char *at, const struct ctf_value *value)
{
	at = put(style, at, "{ ");
	for (uint64_t i = 0; i < value->count; i++) {
		at = put_hex_byte(sink_room(style->sink, at), value->data[i]);
		*at++ = ' ';
	}
	return put(style, at, "}");
}

static char *put_array(const struct style *style, char *at, const struct ctf_value *value)
{
	at = put(style, at, "[");
	for (uint64_t i = 0; i < value->count; i++) {
		const struct ctf_value element = ctf_element(value, i);

		at = put_unsigned(put(style, at, i ? ", [" : " ["), i);
		at = put_value(style, put(style, at, "] = "), &element);
	}
	return put(style, at, " ]");
}

static char *put_struct(const struct style *style, char *at, const struct ctf_value *value)
{
	const char *separator = " ";

	at = put(style, at, "{");
	for (size_t i = 0; i < value->count; i++) {
		if (!is_shown(style, value->items[i].type))
			continue;
		at = put_name(style, put(style, at, separator), value->type->members[i].name);
		at = put_value(style, at, &value->items[i]);
		separator = ", ";
	}
	return put(style, at, " }");
}

char *put_value(const struct style *style, char *at, const struct ctf_value *value)
{
	const struct ctf_type *type = value->type;

	switch (type->kind) {
	case CTF_BITS:
		return put_bits(style, at, value);
	case CTF_STRING:
		return put_quoted(style, at, value->data, value->count);
	case CTF_BLOB: /* to Babeltrace, one of CTF 1.8 is an array like any other */
		return type->element ? put_array(style, at, value) : put_blob(style, at, value);
	case CTF_STRUCT:
		return put_struct(style, at, value);
	case CTF_ARRAY:
		return put_array(style, at, value);
	case CTF_OPTIONAL:
	case CTF_VARIANT:
		if (type->kind == CTF_OPTIONAL && !value->count)
			return put(style, at, "<none>");
		return put(style, put_value(style, put(style, at, "{ "), value->items), " }");
	default:
		return type->mapping_count ? put_enumeration(style, at, value)
					   : put_number(style, at, value);
	}
}
