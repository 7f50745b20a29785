/* CTF 1.8 metadata. */
#include <inttypes.h>
#include <string.h>
#include <uuid/uuid.h>

#include "ctf/write/headers.h"
#include "ctf/write/metadata.h"

/* A string literal. With its stars escaped it can stand in a comment too. */
static void put_literal(struct buffer *out, const char *text, bool is_in_comment)
{
	buffer_puts(out, "\"");
	for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
		if (*c < ' ' || *c == 0x7f || (*c == '*' && is_in_comment))
			buffer_printf(out, "\\%03o", *c);
		else
			buffer_printf(out, "%s%c", *c == '"' || *c == '\\' ? "\\" : "", *c);
	}
	buffer_puts(out, "\"");
}

/* Readers drop one leading underscore, which keeps a user's name from being a keyword. */
static void put_name(struct buffer *out, const char *name)
{
	bool makes_keyword =
		!strcmp(name, "Bool") || !strcmp(name, "Complex") || !strcmp(name, "Imaginary");

	buffer_puts(out, makes_keyword ? "" : "_");
	for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
		bool is_letter = (*c | 0x20) >= 'a' && (*c | 0x20) <= 'z';

		buffer_printf(out,
			      is_letter || *c == '_' || (*c >= '0' && *c <= '9') ? "%c" : "_%02X",
			      *c);
	}
}

static void put_value(struct buffer *out, const struct sillage_field *field, uint64_t value)
{
	buffer_printf(out, field->type == SILLAGE_TYPE_SIGNED ? "%" PRId64 : "%" PRIu64, value);
}

static void put_integer(struct buffer *out, const struct sillage_field *field, bool is_time)
{
	bool is_hex = field->flags & SILLAGE_FIELD_HEX || field->type == SILLAGE_TYPE_BLOB;

	buffer_printf(out, "integer { size = %d; align = 8;%s%s%s%s%s }", 8 * field->size,
		      field->type == SILLAGE_TYPE_SIGNED ? " signed = true;" : "",
		      field->type == SILLAGE_TYPE_TEXT ? " encoding = UTF8;" : "",
		      is_hex ? " base = 16;" : "",
		      field->flags & SILLAGE_FIELD_BIG_ENDIAN ? " byte_order = be;" : "",
		      is_time ? " map = clock.monotonic.value;" : "");
}

static void put_enumeration(struct buffer *out, const struct sillage_field *field)
{
	buffer_puts(out, "enum : ");
	put_integer(out, field, false);
	buffer_puts(out, " {\n");
	for (const struct sillage_enum_entry *entry = field->entries; entry->label; entry++) {
		buffer_puts(out, "\t\t\t");
		put_literal(out, entry->label, false);
		buffer_puts(out, " = ");
		put_value(out, field, entry->first);
		if (entry->last != entry->first) {
			buffer_puts(out, " ... ");
			put_value(out, field, entry->last);
		}
		buffer_puts(out, ",\n");
	}
	buffer_puts(out, "\t\t}");
}

/* The type of a scalar, or of each element. */
static void put_type(struct buffer *out, const struct sillage_field *field, bool is_time)
{
	if (field->shape == SILLAGE_SHAPE_STRING)
		buffer_puts(out, "string");
	else if (field->type == SILLAGE_TYPE_FLOAT)
		buffer_printf(out, "floating_point { exp_dig = %d; mant_dig = %d; align = 8; }",
			      field->size == 4 ? 8 : 11, field->size == 4 ? 24 : 53);
	else if (field->entries)
		put_enumeration(out, field);
	else
		put_integer(out, field, is_time);
	buffer_puts(out, " ");
}

static void put_end(struct buffer *out, const struct sillage_field *field)
{
	if (field->shape == SILLAGE_SHAPE_ARRAY)
		buffer_printf(out, "[%" PRIu32 "]", field->length);
	if (field->shape == SILLAGE_SHAPE_SEQUENCE) {
		buffer_puts(out, "[");
		put_name(out, field[-1].name);
		buffer_puts(out, "]");
	}
	buffer_puts(out, ";\n");
}

static void put_fields(struct buffer *out, const char *scope, const struct sillage_field *fields)
{
	buffer_printf(out, "\t%s := struct {\n", scope);
	for (const struct sillage_field *field = fields; field->name; field++) {
		if (!field_is_written(field))
			continue;
		if (field->type == SILLAGE_TYPE_BLOB) {
			buffer_puts(out, "\t\t/* sillage:blob ");
			put_literal(out, field->media_type ? field->media_type : "", true);
			buffer_puts(out, " */\n");
		}
		buffer_puts(out, "\t\t");
		put_type(out, field, false);
		put_name(out, field->name);
		put_end(out, field);
	}
	buffer_puts(out, "\t};\n");
}

static void put_header_field(struct buffer *out, const char *indent,
			     const struct header_field *part)
{
	buffer_puts(out, indent);
	put_type(out, &part->field, part->is_time);
	buffer_puts(out, part->field.name);
	put_end(out, &part->field);
}

static void put_header(struct buffer *out, const char *scope, const struct header_field *parts)
{
	buffer_printf(out, "\t%s := struct {\n", scope);
	for (; parts->field.name; parts++)
		put_header_field(out, "\t\t", parts);
	buffer_puts(out, "\t};\n");
}

static void put_event_header(struct buffer *out)
{
	buffer_puts(out, "\tevent.header := struct {\n");
	put_header_field(out, "\t\t", &event_header_selector);
	buffer_puts(out, "\t\tvariant <id> {\n");
	for (size_t form = 0; form < HEADER_FORM_COUNT; form++) {
		buffer_puts(out, "\t\t\tstruct {\n");
		for (const struct header_field *part = event_header_forms[form]; part->field.name;
		     part++)
			put_header_field(out, "\t\t\t\t", part);
		buffer_printf(out, "\t\t\t} %s;\n",
			      event_header_selector.field.entries[form].label);
	}
	buffer_puts(out, "\t\t} v;\n\t};\n");
}

static void write_trace(struct buffer *out, const struct trace_description *trace)
{
	char uuid[UUID_STR_LEN];

	uuid_unparse_lower(trace->uuid, uuid);
	buffer_printf(out,
		      "/* CTF 1.8 */\n\n"
		      "trace {\n\tmajor = 1;\n\tminor = 8;\n\tuuid = \"%s\";\n\tbyte_order = le;\n",
		      uuid);
	put_header(out, "packet.header", packet_header_fields);
	buffer_puts(out, "};\n\nenv {\n");
	for (const struct environment_entry *entry = trace->environment; entry->name; entry++) {
		buffer_printf(out, "\t%s = ", entry->name);
		if (entry->text)
			put_literal(out, entry->text, false);
		else
			buffer_printf(out, "%" PRId64, entry->number);
		buffer_puts(out, ";\n");
	}
	uuid_unparse_lower(trace->clock_uuid, uuid);
	buffer_printf(out,
		      "};\n\nclock {\n\tname = \"monotonic\";\n\tuuid = \"%s\";\n"
		      "\tdescription = \"Monotonic Clock\";\n\tfreq = 1000000000;\n"
		      "\toffset = %" PRIu64 ";\n\tabsolute = true;\n};\n",
		      uuid, trace->clock_offset_ns);
}

static void write_stream(struct buffer *out, uint32_t id, bool is_per_cpu,
			 const struct sillage_field *context)
{
	buffer_printf(out, "\nstream {\n\tid = %" PRIu32 ";\n", id);
	put_header(out, "packet.context",
		   is_per_cpu ? packet_context_fields : shared_packet_context_fields);
	put_event_header(out);
	if (context->name)
		put_fields(out, "event.context", context);
	buffer_puts(out, "};\n");
}

static void write_event(struct buffer *out, uint32_t stream_id, uint32_t id,
			const struct sillage_class *class, const struct sillage_field *context)
{
	buffer_puts(out, "\nevent {\n\tname = ");
	put_literal(out, class->name, false);
	buffer_printf(out, ";\n\tid = %" PRIu32 ";\n\tstream_id = %" PRIu32 ";\n", id, stream_id);
	if (class->level != METADATA_NO_LEVEL)
		buffer_printf(out, "\tloglevel = %d;\n", class->level);
	if (class->model_uri) {
		buffer_puts(out, "\tmodel.emf.uri = ");
		put_literal(out, class->model_uri, false);
		buffer_puts(out, ";\n");
	}
	if (context->name)
		put_fields(out, "context", context);
	put_fields(out, "fields", class->fields);
	buffer_puts(out, "};\n");
}

const struct metadata_format metadata_ctf_1_8 = { write_trace, write_stream, write_event };
