#include "dlang/format.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Of a width or a precision. */
#define MAX_WIDTH (1 << 20)
#define POINTER_DIGITS 16

static const struct {
	const char *letters;
	const char *lengths; /* those that it takes, each between spaces */
	enum d_format_operand operand;
} kinds[] = {
	{ "di", " h hh l ll j z t ", D_FORMAT_INTEGER },
	{ "c", " l w ", D_FORMAT_INTEGER },
	{ "CYTP", "", D_FORMAT_INTEGER },
	{ "ouxX", " h hh l ll j z t ", D_FORMAT_UNSIGNED },
	{ "eEfgG", " L ", D_FORMAT_FLOAT },
	{ "p", "", D_FORMAT_POINTER },
	{ "s", " l w ", D_FORMAT_STRING },
	{ "S", "", D_FORMAT_STRING },
	{ "a", "", D_FORMAT_SYMBOL },
	{ "A", "", D_FORMAT_USYMBOL },
	{ "k", "", D_FORMAT_STACK },
};

static int refuse(const char *cause, struct error *err)
{
	return error_set(err, EINVAL, "%s", cause);
}

static int read_number(const char **at, int32_t *value, struct error *err)
{
	for (*value = 0; isdigit((unsigned char)**at); ++*at) {
		*value = *value * 10 + (**at - '0');
		if (*value > MAX_WIDTH)
			return error_set(err, EINVAL, "has a width or precision above %d",
					 MAX_WIDTH);
	}
	return 0;
}

/* D takes these in any order. */
static int read_modifiers(const char **at, struct d_conversion *conversion, struct error *err)
{
	bool has_dot = false;

	for (char c; (c = **at);) {
		if (isdigit((unsigned char)c) && (c != '0' || has_dot)) {
			if (read_number(at, has_dot ? &conversion->precision : &conversion->width,
					err))
				return -1;
			continue;
		}
		if (strchr("#0-+' ", c)) {
			if (!strchr(conversion->flags, c))
				conversion->flags[strlen(conversion->flags)] = c;
		} else if (c == '*') {
			bool *is_given = has_dot ? &conversion->has_precision_argument
						 : &conversion->has_width_argument;

			if (*is_given)
				return refuse("has more than one '*' for its width or precision",
					      err);
			*is_given = true;
		} else if (c == '.') {
			if (has_dot)
				return refuse("has more than one '.' specified", err);
			has_dot = true;
			conversion->precision = 0;
		} else if (c == '?') {
			conversion->width = POINTER_DIGITS;
		} else if (c == '@') {
			conversion->is_aggregation = true;
		} else {
			break;
		}
		++*at;
	}
	return 0;
}

static bool takes_length(const char *lengths, const char *length)
{
	char word[8];

	snprintf(word, sizeof(word), " %.2s ", length);
	return !*length || strstr(lengths, word);
}

static int read_name(const char **at, struct d_conversion *conversion, struct error *err)
{
	const char *name = *at;
	size_t length = strspn(name, "hlLwjzt");
	char letter = name[length];

	if (!letter)
		return refuse("name expected before end of format string", err);
	if (letter == '$')
		return refuse("uses unsupported positional format (%n$)", err);
	if (letter == '%')
		return refuse("cannot be combined with other format flags: %%", err);
	memcpy(conversion->length, name, MIN(length, sizeof(conversion->length) - 1));
	for (size_t i = 0; i < ARRAY_SIZE(kinds) && length < sizeof(conversion->length); i++)
		if (strchr(kinds[i].letters, letter) &&
		    takes_length(kinds[i].lengths, conversion->length)) {
			conversion->letter = letter;
			conversion->operand = kinds[i].operand;
			*at += length + 1;
			return 0;
		}
	return error_set(err, EINVAL, "is undefined: %%%.*s", (int)MIN(length + 1, 8), name);
}

/* `*at` is after the %. */
static int read_conversion(const char **at, struct d_conversion *conversion, struct error *err)
{
	if (**at == '%') {
		conversion->letter = *(*at)++;
		return 0;
	}
	return read_modifiers(at, conversion, err) || read_name(at, conversion, err) ? -1 : 0;
}

static int read_format(struct d_format *format, struct d_conversion *conversions,
		       struct arena *arena, struct error *err)
{
	for (const char *at = format->text; *at;) {
		struct d_conversion *conversion = &conversions[format->conversion_count++];
		size_t length = strcspn(at, "%");

		conversion->width = conversion->precision = -1;
		conversion->prefix = arena_copy(arena, at, length);
		if (!conversion->prefix)
			return error_no_memory(err);
		at += length;
		if (*at && (at++, read_conversion(&at, conversion, err))) {
			struct error cause = *err;

			return error_set(err, EINVAL, "format conversion #%u %.900s",
					 format->conversion_count, cause.message);
		}
	}
	return 0;
}

const struct d_format *d_format_parse(const char *text, struct arena *arena, struct error *err)
{
	struct d_format *format = arena_alloc(arena, sizeof(*format));
	struct d_conversion *conversions;
	size_t most = 1;

	for (const char *at = text; (at = strchr(at, '%')); at++)
		most++;
	conversions = arena_alloc(arena, most * sizeof(*conversions));
	if (!format || !conversions || !(format->text = arena_copy(arena, text, strlen(text)))) {
		(void)error_no_memory(err);
		return NULL;
	}
	format->conversions = conversions;
	return read_format(format, conversions, arena, err) ? NULL : format;
}
