#include "dtrace/print/value.h"

#include <inttypes.h>
#include <string.h>

#include "dtrace/print/addresses.h"
#include "dtrace/print/output.h"

#define DUMP_WIDTH 16
#define TRACED_TEXT_WIDTH (-33)
#define KEY_TEXT_WIDTH (-50)
#define NARROW_TEXT_WIDTH 16
#define STACK_INDENT 14

struct value value_in_record(const dtrace_recdesc_t *record, const struct d_datum *origin,
			     const char *data)
{
	return (struct value){ origin ? origin->action : record->dtrd_action,
			       record->dtrd_arg,
			       origin ? origin->type : NULL,
			       { data + record->dtrd_offset, record->dtrd_size } };
}

bool value_is_integer(const struct value *value)
{
	size_t size = value->bytes.size;

	if (size != 1 && size != 2 && size != 4 && size != 8)
		return false;
	return !value->type || value->type->kind == D_INTEGER || value->type->kind == D_ENUM ||
	       value->type->kind == D_POINTER;
}

bool value_is_signed(const struct value *value)
{
	return !value->type || value->type->kind == D_ENUM || value->type->is_signed;
}

uint64_t value_unsigned(const struct value *value)
{
	uint64_t number = 0;

	memcpy(&number, value->bytes.data, MIN(value->bytes.size, sizeof(number)));
	return number;
}

int64_t value_signed(const struct value *value)
{
	size_t size = value->bytes.size;
	int unused = size && size < 8 && value_is_signed(value) ? 64 - 8 * (int)size : 0;

	return (int64_t)(value_unsigned(value) << unused) >> unused;
}

uint64_t value_word(const struct value *value, size_t index)
{
	uint64_t word = 0;

	if (index < value->bytes.size / sizeof(word))
		memcpy(&word, (const char *)value->bytes.data + index * sizeof(word), sizeof(word));
	return word;
}

long double value_float(const struct value *value)
{
	union {
		float single;
		double twice;
		long double extended;
	} number = { .extended = 0 };

	memcpy(&number, value->bytes.data, MIN(value->bytes.size, sizeof(number)));
	if (value->bytes.size == sizeof(float))
		return number.single;
	return value->bytes.size == sizeof(double) ? number.twice : number.extended;
}

void print_dump(struct buffer *out, struct bytes memory)
{
	const unsigned char *bytes = memory.data;

	if (!memory.size)
		return;
	buffer_printf(out, "\n%11s", "");
	for (int i = 0; i < DUMP_WIDTH; i++)
		buffer_printf(out, "%3x", i);
	buffer_puts(out, "  0123456789abcdef\n");
	for (size_t at = 0; at < memory.size; at += DUMP_WIDTH) {
		int count = (int)MIN(memory.size - at, DUMP_WIDTH);

		buffer_printf(out, "%10zx:", at);
		for (int i = 0; i < count; i++)
			buffer_printf(out, " %02x", bytes[at + i]);
		print_repeated(out, " ", 3 * (DUMP_WIDTH - count) + 2);
		for (int i = 0; i < count; i++)
			buffer_append(out,
				      bytes[at + i] < ' ' || bytes[at + i] > '~' ? (const void *)"."
										 : &bytes[at + i],
				      1);
		buffer_puts(out, "\n");
	}
}

void print_escaped(struct buffer *out, struct bytes text)
{
	static const char special[] = "\a\b\f\n\r\t\v\"\\", letters[] = "abfnrtv\"\\";
	const unsigned char *bytes = text.data;

	for (size_t i = 0; i < text.size && bytes[i]; i++) {
		const char *found = strchr(special, bytes[i]);

		if (found)
			buffer_printf(out, "\\%c", letters[found - special]);
		else if (bytes[i] < ' ' || bytes[i] > '~')
			buffer_printf(out, "\\%03o", bytes[i]);
		else
			buffer_append(out, &bytes[i], 1);
	}
}

/* Whether it is text and then only NULs. A string may be empty, and may be UTF-8. */
static bool is_text(const struct value *value)
{
	const unsigned char *bytes = value->bytes.data;
	bool is_string = value->type && value->type->kind == D_STRING;
	size_t at = 0;

	if (value->type && (value->type->kind == D_STRUCT || value->type->kind == D_UNION))
		return false;
	for (; at < value->bytes.size && bytes[at]; at++)
		if (bytes[at] < ' ' ? bytes[at] < '\a' || bytes[at] > '\r'
				    : bytes[at] == 0x7f || (bytes[at] > 0x7f && !is_string))
			return false;
	if (is_string || !at)
		return is_string;
	while (at < value->bytes.size && !bytes[at])
		at++;
	return at == value->bytes.size;
}

static int integer_width(const struct value *value)
{
	size_t size = value->bytes.size;

	return size == 1 ? 3 : size == 2 ? 5 : 2 * (int)size;
}

/* A `text_width` of 0 asks for no column at all. */
static void print_value(dtrace_hdl_t *dtp, const struct value *value, int text_width)
{
	struct buffer *out = &dtp->text;
	const char *margin = text_width < 0 ? "  " : text_width ? " " : "";

	if (value_is_stack(value)) {
		print_stack(dtp, value, 0,
			    (int)option_or(&dtp->options, DTRACEOPT_STACKINDENT, STACK_INDENT));
	} else if (value_is_symbol(value)) {
		size_t start = (buffer_puts(out, "  "), out->size);

		print_symbol(dtp, out, value);
		print_repeated(out, " ", -KEY_TEXT_WIDTH - (int)(out->size - start));
	} else if (value_is_integer(value)) {
		buffer_printf(out, value_is_signed(value) ? "%s%*" PRId64 : "%s%*" PRIu64,
			      text_width ? " " : "", text_width ? integer_width(value) : 0,
			      value_signed(value));
	} else if (value->type && value->type->kind == D_FLOAT) {
		buffer_printf(out, "%s%*Lg", text_width ? " " : "", text_width ? 16 : 0,
			      value_float(value));
	} else if (!option_is_set(&dtp->options, DTRACEOPT_RAWBYTES) && is_text(value)) {
		buffer_printf(out, "%s%*.*s", margin, text_width, (int)value->bytes.size,
			      (const char *)value->bytes.data);
	} else {
		print_dump(out, value->bytes);
	}
}

void print_traced(dtrace_hdl_t *dtp, const struct value *value)
{
	if (value->bytes.size)
		print_value(dtp, value,
			    option_is_set(&dtp->options, DTRACEOPT_QUIET) ? 0 : TRACED_TEXT_WIDTH);
}

void print_key(dtrace_hdl_t *dtp, const struct value *value, bool narrow)
{
	print_value(dtp, value, narrow ? NARROW_TEXT_WIDTH : KEY_TEXT_WIDTH);
}

int narrow_key_width(const struct value *value)
{
	return 1 + (value_is_integer(value) ? integer_width(value) : NARROW_TEXT_WIDTH);
}
