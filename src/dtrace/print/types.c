#include "dtrace/print/types.h"

#include <inttypes.h>
#include <string.h>

#include "dtrace/print/addresses.h"
#include "dtrace/print/output.h"

#define INDENT "    "

static void print_contents(dtrace_hdl_t *dtp, const struct d_type *type, struct bytes data,
			   int depth);

/* Empty if the data end before it does. */
static struct bytes part_of(struct bytes data, size_t offset, size_t size)
{
	return (struct bytes){ (const char *)data.data + MIN(offset, data.size),
			       offset + size <= data.size ? size : 0 };
}

static bool has_members(const struct d_type *type)
{
	return type->kind == D_STRUCT || type->kind == D_UNION;
}

static bool is_plain_character(const struct d_type *type)
{
	return type->kind == D_INTEGER && type->is_character && type->is_signed;
}

static void print_character(struct buffer *out, unsigned char c)
{
	if (c >= ' ' && c <= '~')
		buffer_printf(out, "'%c'", c);
	else
		buffer_printf(out, c ? "'\\%03o'" : "'\\%o'", c);
}

static void print_enumerator(struct buffer *out, const struct value *value)
{
	const struct d_enumerator *enumerator = value->type->origin->enumerators;

	while (enumerator && enumerator->value != value_signed(value))
		enumerator = enumerator->next;
	if (enumerator)
		buffer_puts(out, enumerator->name);
	else
		buffer_printf(out, "%" PRId64, value_signed(value));
}

static bool holds_text(const struct d_type *type, struct bytes data)
{
	const unsigned char *bytes = data.data;
	size_t at = 0;

	while (at < data.size && bytes[at] >= ' ' && bytes[at] <= '~')
		at++;
	return type->kind == D_STRING ||
	       (type->kind == D_ARRAY && is_plain_character(type->target) && at < data.size &&
		!bytes[at]);
}

static void print_array(dtrace_hdl_t *dtp, const struct d_type *type, struct bytes data, int depth)
{
	const struct d_type *element = type->target;
	size_t size = d_type_size(element);
	struct buffer *out = &dtp->text;

	buffer_puts(out, "[ ");
	for (size_t i = 0; size && i < type->length; i++) {
		buffer_puts(out, i ? ", " : "");
		if (has_members(element)) {
			buffer_puts(out, "\n");
			print_repeated(out, INDENT, depth + 1);
			buffer_printf(out, "%s ", element->name);
		}
		print_contents(dtp, element, part_of(data, i * size, size), depth + 1);
	}
	buffer_puts(out, has_members(element) ? "\n" : " ");
	print_repeated(out, INDENT, has_members(element) ? depth : 0);
	buffer_puts(out, "]");
}

static void print_member(dtrace_hdl_t *dtp, const struct d_member *member, struct bytes whole,
			 int depth)
{
	const char *type = member->type->name;
	struct value value = { .bytes = part_of(whole, member->offset, d_type_size(member->type)) };
	struct buffer *out = &dtp->text;

	print_repeated(out, INDENT, depth);
	buffer_printf(out, *type && strchr(type, '\0')[-1] == '*' ? "%s" : "%s ", type);
	if (member->bits) {
		buffer_printf(out, "%s :%u = %#" PRIx64 "\n", member->name, member->bits,
			      value_unsigned(&value) >> member->bit_shift &
				      UINT64_MAX >> (64 - member->bits));
		return;
	}
	if (*member->name)
		buffer_printf(out, "%s = ", member->name);
	print_contents(dtp, member->type, value.bytes, depth);
	buffer_puts(out, "\n");
}

static void print_contents(dtrace_hdl_t *dtp, const struct d_type *type, struct bytes data,
			   int depth)
{
	struct value value = { .type = type, .bytes = data };
	struct buffer *out = &dtp->text;

	if (has_members(type)) {
		buffer_puts(out, "{\n");
		for (const struct d_member *member = type->origin->members; member;
		     member = member->next)
			print_member(dtp, member, data, depth + 1);
		print_repeated(out, INDENT, depth);
		buffer_puts(out, "}");
	} else if (holds_text(type, data)) {
		buffer_puts(out, depth ? "[ \"" : "\"");
		print_escaped(out, data);
		buffer_puts(out, depth ? "\" ]" : "\"");
	} else if (type->kind == D_ARRAY) {
		print_array(dtp, type, data, depth);
	} else if (type->kind == D_ENUM) {
		print_enumerator(out, &value);
	} else if (type->kind == D_FLOAT) {
		buffer_printf(out, "%+.7Le", value_float(&value));
	} else if (is_plain_character(type)) {
		print_character(out, value_unsigned(&value));
	} else if (type->kind == D_POINTER && type->target->kind == D_FUNCTION &&
		   value_unsigned(&value)) {
		print_address(dtp, out, -1, value_unsigned(&value));
	} else {
		buffer_printf(out, "%#" PRIx64, value_unsigned(&value));
	}
}

void print_typed(dtrace_hdl_t *dtp, const struct d_type *type, struct bytes data)
{
	buffer_printf(&dtp->text, "%s ", type->name);
	print_contents(dtp, type, data, 0);
	if (!has_members(type))
		buffer_puts(&dtp->text, "\n");
}
