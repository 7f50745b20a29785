#include "dtrace/print/conversion.h"

#include <arpa/inet.h>
#include <netdb.h>
#include <string.h>
#include <time.h>

#include "dtrace/print/addresses.h"

/* A format for the C library, which takes the width, the precision and the value. */
struct pattern {
	char text[24];
};

static struct pattern pattern_for(const struct d_conversion *conversion, const char *length,
				  char letter)
{
	struct pattern pattern;
	char *end = stpcpy(pattern.text, "%");

	end = stpcpy(stpcpy(stpcpy(end, conversion->flags), "*.*"), length);
	end[0] = letter;
	end[1] = '\0';
	return pattern;
}

static void print_integer(struct buffer *out, const struct d_conversion *conversion,
			  const struct value *value)
{
	char letter = conversion->letter == 'p' ? 'x' : conversion->letter;
	struct value number = *value;

	if (conversion->length[0] == 'h')
		number.bytes.size = MIN(number.bytes.size, conversion->length[1] ? 1U : 2U);
	/* In D, %d follows the type of its value, and %i is always signed. */
	if (letter == 'd' && !*conversion->length && !value_is_signed(value))
		letter = 'u';
	if (letter == 'i' || conversion->length[0] == 'h')
		number.type = NULL;
	buffer_printf(out, pattern_for(conversion, "ll", letter).text, MAX(conversion->width, 0),
		      conversion->precision > 0 ? conversion->precision : -1,
		      letter == 'd' || letter == 'i' ? (long long)value_signed(&number)
						     : (long long)value_unsigned(&number));
}

static void spell_time(struct buffer *out, const char *layout, int64_t nanoseconds)
{
	time_t seconds = nanoseconds / (int64_t)NS_PER_S;
	char text[64];
	struct tm time;

	if (localtime_r(&seconds, &time))
		buffer_append(out, text, strftime(text, sizeof(text), layout, &time));
}

static void spell_port(struct buffer *out, uint16_t port)
{
	struct servent service, *found = NULL;
	char room[1024];

	getservbyport_r(htons(port), NULL, &service, room, sizeof(room), &found);
	if (found)
		buffer_puts(out, found->s_name);
	else
		buffer_printf(out, "%u", port);
}

/* In UTF-8, whatever the consumer's locale is. */
static void spell_wide_character(struct buffer *out, uint32_t code)
{
	static const unsigned char leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	int more;

	if (code > 0x10ffff)
		code = 0xfffd;
	more = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
	buffer_printf(out, "%c", leads[more] | code >> 6 * more);
	while (more--)
		buffer_printf(out, "%c", 0x80 | (code >> 6 * more & 0x3f));
}

static void spell_wide_text(struct buffer *out, struct bytes text)
{
	const void *next;
	uint32_t code;

	while ((next = bytes_take(&text, sizeof(code))) &&
	       (memcpy(&code, next, sizeof(code)), code))
		spell_wide_character(out, code);
}

/* The text of a value that is not printed as a number. */
static void spell(dtrace_hdl_t *dtp, struct buffer *out, const struct d_conversion *conversion,
		  const struct value *value)
{
	uint64_t number = value_unsigned(value);
	char character = (char)number;

	switch (value_is_symbol(value) ? 0 : conversion->letter) {
	case 0:
		return print_symbol(dtp, out, value);
	case 'a':
		return print_address(dtp, out, -1, number);
	case 'A':
		return print_address(dtp, out, dtp->host.target, number);
	case 'c':
		return *conversion->length ? spell_wide_character(out, number)
					   : buffer_append(out, &character, 1);
	case 'C':
		return character ? print_escaped(out, (struct bytes){ &character, 1 })
				 : buffer_puts(out, "\\0");
	case 'P':
		return spell_port(out, number);
	case 'S':
		return print_escaped(out, value->bytes);
	case 'T':
		return spell_time(out, "%a, %d %b %Y %T %Z", value_signed(value));
	case 'Y':
		return spell_time(out, "%Y %b %e %T", value_signed(value));
	default:
		return *conversion->length
			       ? spell_wide_text(out, value->bytes)
			       : buffer_append(out, value->bytes.data,
					       strnlen(value->bytes.data, value->bytes.size));
	}
}

static void print_text(dtrace_hdl_t *dtp, const struct d_conversion *conversion,
		       const struct value *value)
{
	struct buffer *out = &dtp->text;
	size_t start = out->size, length, padding;

	spell(dtp, out, conversion, value);
	/* DTrace takes a precision of 0 for none. */
	if (conversion->precision > 0 && conversion->letter != 'c')
		buffer_truncate(out, MIN(out->size, start + conversion->precision));
	length = out->size - start;
	if (conversion->width <= 0 || length >= (size_t)conversion->width)
		return;
	padding = conversion->width - length;
	buffer_printf(out, "%*s", (int)padding, "");
	if (!strchr(conversion->flags, '-') && !out->failed) {
		memmove(out->data + start + padding, out->data + start, length);
		memset(out->data + start, ' ', padding);
	}
}

void print_converted(dtrace_hdl_t *dtp, const struct d_conversion *conversion,
		     const struct value *value)
{
	int width = MAX(conversion->width, 0);
	bool is_left = strchr(conversion->flags, '-');

	if (value_is_stack(value) && strchr(conversion->flags, '#'))
		print_folded_stack(dtp, value);
	else if (value_is_stack(value))
		print_stack(dtp, value, is_left ? 0 : width, is_left ? width : 0);
	else if (conversion->operand == D_FORMAT_FLOAT)
		buffer_printf(&dtp->text, pattern_for(conversion, "L", conversion->letter).text,
			      width, conversion->precision,
			      value_is_integer(value) && (value->type || conversion->is_aggregation)
				      ? (long double)value_signed(value)
				      : value_float(value));
	else if (strchr("diouxXp", conversion->letter) && !value_is_symbol(value))
		print_integer(&dtp->text, conversion, value);
	else
		print_text(dtp, conversion, value);
}
