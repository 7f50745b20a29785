#include "analysis/export/json.h"

#include <json_object.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>

#include "analysis/export/names.h"
#include "analysis/fields.h"
#include "analysis/render.h"

#define JAVASCRIPT_MAX_SAFE_INTEGER ((1LL << 53) - 1)

struct member {
	struct field field;
	char *key;
	struct buffer quoted_key;
};

void json_write_string(struct json_writer *writer, struct buffer *out, struct bytes text)
{
	struct buffer *valid = &writer->repaired;
	const char *quoted = NULL;
	size_t size;

	/* json-c 0.16 leaks the old content when a string is set to be empty. */
	if (!text.size) {
		buffer_puts(out, "\"\"");
		return;
	}
	buffer_truncate(valid, 0);
	render_utf8(valid, text);
	if (!writer->string)
		writer->string = json_object_new_string("");
	if (writer->string && !valid->failed && valid->size < INT_MAX / sizeof("\\u0000") &&
	    json_object_set_string_len(writer->string, valid->data, (int)valid->size))
		quoted = json_object_to_json_string_length(writer->string,
							   JSON_C_TO_STRING_NOSLASHESCAPE, &size);
	if (quoted)
		buffer_append(out, quoted, size);
	else
		out->failed = true;
}

static void write_integer(const struct json_writer *writer, struct buffer *out,
			  const struct ctf_value *value)
{
	bool negative = value->type->kind == CTF_SIGNED && value->s < 0;
	uint64_t magnitude = negative ? -value->u : value->u;
	bool quoted = writer->quote_large && magnitude > JAVASCRIPT_MAX_SAFE_INTEGER;

	if (quoted)
		buffer_puts(out, "\"");
	if (negative)
		render_signed(out, value->s);
	else
		render_unsigned(out, value->u);
	if (quoted)
		buffer_puts(out, "\"");
}

static void write_enumeration(struct json_writer *writer, struct buffer *out,
			      const struct ctf_value *value)
{
	buffer_puts(out, "{\"value\":");
	write_integer(writer, out, value);
	buffer_puts(out, ",\"label\":");
	buffer_truncate(&writer->labels, 0);
	if (render_labels(&writer->labels, value))
		json_write_string(writer, out, buffer_bytes(&writer->labels));
	else
		buffer_puts(out, "null");
	buffer_puts(out, "}");
	out->failed |= writer->labels.failed;
}

static void write_structure(struct json_writer *writer, struct buffer *out,
			    const struct ctf_value *value)
{
	buffer_puts(out, "{");
	for (size_t i = 0; i < value->type->member_count; i++) {
		buffer_puts(out, i ? "," : "");
		json_write_string(writer, out, text_bytes(value->type->members[i].name));
		buffer_puts(out, ":");
		json_write_value(writer, out, &value->items[i]);
	}
	buffer_puts(out, "}");
}

static void write_array(struct json_writer *writer, struct buffer *out,
			const struct ctf_value *value)
{
	buffer_puts(out, "[");
	for (uint64_t i = 0; i < value->count; i++) {
		struct ctf_value element = ctf_element(value, i);

		buffer_puts(out, i ? "," : "");
		json_write_value(writer, out, &element);
	}
	buffer_puts(out, "]");
}

void json_write_value(struct json_writer *writer, struct buffer *out, const struct ctf_value *value)
{
	switch (value->type->kind) {
	case CTF_UNSIGNED:
	case CTF_SIGNED:
	case CTF_BITS:
		if (value->type->mapping_count)
			write_enumeration(writer, out, value);
		else
			write_integer(writer, out, value);
		break;
	case CTF_BOOL:
		buffer_puts(out, value->u ? "true" : "false");
		break;
	case CTF_REAL:
		buffer_printf(out, isfinite(value->real) ? "%s" : "\"%s\"",
			      format_real(value->real, value->type->bits).text);
		break;
	case CTF_STRING:
		json_write_string(writer, out, (struct bytes){ value->data, value->count });
		break;
	case CTF_BLOB:
		buffer_puts(out, "\"");
		render_hex(out, (struct bytes){ value->data, value->count });
		buffer_puts(out, "\"");
		break;
	case CTF_STRUCT:
		write_structure(writer, out, value);
		break;
	case CTF_ARRAY:
		write_array(writer, out, value);
		break;
	case CTF_VARIANT:
	case CTF_OPTIONAL:
		if (value->type->kind == CTF_VARIANT || value->count)
			json_write_value(writer, out, value->items);
		else
			buffer_puts(out, "null");
		break;
	}
}

void json_writer_release(struct json_writer *writer)
{
	json_object_put(writer->string);
	buffer_release(&writer->repaired);
	buffer_release(&writer->labels);
}

static int choose_keys(const struct list *members, const char *const *reserved, struct error *err)
{
	struct json_writer writer = { 0 };
	struct names names = { 0 };
	struct member *member;
	bool failed = names_reserve(&names, reserved, err);

	list_for_each(member, members)
		failed = failed || names_try(&names, member->field.name, &member->key, err);
	list_for_each(member, members) {
		if (failed || (failed = names_take(&names, member->field.name, &member->key, err)))
			break;
		buffer_puts(&member->quoted_key, member_at ? "," : "");
		json_write_string(&writer, &member->quoted_key, text_bytes(member->key));
		buffer_puts(&member->quoted_key, ":");
		failed = buffer_check(&member->quoted_key, err);
	}
	names_release(&names);
	json_writer_release(&writer);
	return failed ? -1 : 0;
}

int json_layout_init(struct json_layout *layout, const struct ctf_event_class *class,
		     const char *const *reserved, struct error *err)
{
	for (struct field field = { 0 }; field_next(class, &field);) {
		bool payload = field.place.scope == CTF_PAYLOAD;
		struct member *member = calloc(1, sizeof(*member));

		if (!member ||
		    list_append(payload ? &layout->payload : &layout->context, member, err)) {
			free(member);
			return error_no_memory(err);
		}
		member->field = field;
	}
	if (choose_keys(&layout->payload, reserved, err))
		return -1;
	return choose_keys(&layout->context, reserved, err);
}

void json_write_members(struct json_writer *writer, struct buffer *out, const struct list *members,
			const struct ctf_event *event)
{
	const struct member *member;

	list_for_each(member, members) {
		buffer_append(out, member->quoted_key.data, member->quoted_key.size);
		json_write_value(writer, out, ctf_event_field(event, member->field.place));
	}
}

static void member_free(void *item)
{
	struct member *member = item;

	free(member->key);
	buffer_release(&member->quoted_key);
	free(member);
}

void json_layout_release(struct json_layout *layout)
{
	list_release(&layout->payload, member_free);
	list_release(&layout->context, member_free);
}
