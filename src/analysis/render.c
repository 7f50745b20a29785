#include "analysis/render.h"

#include <float.h>
#include <langinfo.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistr.h>
#include <wchar.h>

#include "analysis/text/digits.h"

struct label format_real(double value, unsigned bits)
{
	bool single = bits <= 32;
	struct label label;
	int length = 0;

	if (isnan(value))
		return (struct label){ "NaN" };
	if (isinf(value))
		return value < 0 ? (struct label){ "-Infinity" } : (struct label){ "Infinity" };
	for (int digits = single ? FLT_DIG : DBL_DIG; digits <= DBL_DECIMAL_DIG; digits++) {
		length = snprintf(label.text, sizeof(label.text), "%.*g", digits, value);
		if (value == (single ? strtof(label.text, NULL) : strtod(label.text, NULL)))
			break;
	}
	if (!strpbrk(label.text, ".e"))
		memcpy(label.text + length, ".0", sizeof(".0"));
	return label;
}

void render_unsigned(struct buffer *out, uint64_t value)
{
	char digits[DIGITS_ROOM];

	buffer_append(out, digits, (size_t)(put_unsigned(digits, value) - digits));
}

void render_signed(struct buffer *out, int64_t value)
{
	char digits[DIGITS_ROOM + 1];

	buffer_append(out, digits, (size_t)(put_signed(digits, value) - digits));
}

void render_hex(struct buffer *out, struct bytes data)
{
	char digits[DIGITS_ROOM];

	for (const uint8_t *byte; (byte = bytes_take(&data, 1));)
		buffer_append(out, digits, (size_t)(put_radix(digits, *byte, 4, 2) - digits));
}

void render_utf8(struct buffer *out, struct bytes text)
{
	const uint8_t *fault;
	ucs4_t replaced;

	while (text.size && (fault = u8_check(text.data, text.size))) {
		size_t valid = (size_t)(fault - (const uint8_t *)text.data);

		buffer_append(out, bytes_take(&text, valid), valid);
		buffer_puts(out, "\ufffd");
		bytes_take(&text, (size_t)u8_mbtouc(&replaced, fault, text.size));
	}
	buffer_append(out, text.data, text.size);
}

static size_t render_escaped(struct buffer *out, ucs4_t character)
{
	uint16_t units[2];
	int count = u16_uctomb(units, character, ARRAY_SIZE(units));
	size_t before = out->size;

	for (int i = 0; i < count; i++)
		buffer_printf(out, "\\u%04x", units[i]);
	return out->size - before;
}

size_t render_printable(struct buffer *out, struct bytes text, const char *allowed)
{
	ucs4_t highest = locale_is_utf8() ? WCHAR_MAX : '~';
	size_t columns = 0;

	buffer_puts(out, "");
	while (text.size) {
		uint8_t encoded[4];
		ucs4_t character;
		int width;

		bytes_take(&text, (size_t)u8_mbtouc(&character, text.data, text.size));
		width = character && character <= highest ? wcwidth((wchar_t)character) : -1;
		if (width < 0 && !u8_strchr((const uint8_t *)allowed, character)) {
			columns += render_escaped(out, character);
			continue;
		}
		buffer_append(out, encoded, (size_t)u8_uctomb(encoded, character, sizeof(encoded)));
		columns += (size_t)MAX(width, 0);
	}
	return columns;
}

bool locale_is_utf8(void)
{
	return !strcmp(nl_langinfo(CODESET), "UTF-8");
}
