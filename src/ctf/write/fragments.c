/* CTF 2 metadata: a sequence of JSON fragments. */
#include <json.h>
#include <uuid/uuid.h>

#include "ctf/write/headers.h"
#include "ctf/write/metadata.h"
#include "event/level.h"

#define LTTNG_NAMESPACE "lttng.org,2009"
#define CLOCK_ID "monotonic"

/* A place in a fragment being built. Anything can be added to one that could not be made. */
struct node {
	json_object *json;
	struct buffer *out;
};

/* Adds a member to an object or, with no key, an element to an array. */
static struct node add(struct node parent, const char *key, json_object *value)
{
	if (parent.json && value &&
	    !(key ? json_object_object_add(parent.json, key, value)
		  : json_object_array_add(parent.json, value)))
		return (struct node){ value, parent.out };
	json_object_put(value);
	parent.out->failed = true;
	return (struct node){ NULL, parent.out };
}

static struct node add_object(struct node parent, const char *key)
{
	return add(parent, key, json_object_new_object());
}

static struct node add_array(struct node parent, const char *key)
{
	return add(parent, key, json_object_new_array());
}

static void add_text(struct node parent, const char *key, const char *text)
{
	add(parent, key, json_object_new_string(text));
}

static void add_number(struct node parent, const char *key, uint64_t number)
{
	add(parent, key, json_object_new_uint64(number));
}

static void add_uuid(struct node parent, const char *key, const uint8_t *uuid)
{
	char text[UUID_STR_LEN];

	uuid_unparse_lower(uuid, text);
	add_text(parent, key, text);
}

static struct node fragment_begin(struct buffer *out, const char *type)
{
	struct node fragment = { json_object_new_object(), out };

	add_text(fragment, "type", type);
	return fragment;
}

static void fragment_end(struct node fragment)
{
	const char *text = json_object_to_json_string_ext(
		fragment.json,
		JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED | JSON_C_TO_STRING_NOSLASHESCAPE);

	fragment.out->failed |= !text;
	buffer_printf(fragment.out, "\x1e%s\n", text ? text : "");
	json_object_put(fragment.json);
}

static void add_range(struct node ranges, const struct sillage_enum_entry *entry, bool is_signed)
{
	struct node range = add_array(ranges, NULL);
	const uint64_t ends[] = { entry->first, entry->last };

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++)
		add(range, NULL,
		    is_signed ? json_object_new_int64((int64_t)ends[i])
			      : json_object_new_uint64(ends[i]));
}

static void add_mappings(struct node class, const struct sillage_field *field)
{
	struct node mappings = add_object(class, "mappings");

	for (const struct sillage_enum_entry *entry = field->entries; entry->label; entry++) {
		struct node ranges = { json_object_object_get(mappings.json, entry->label),
				       class.out };

		add_range(ranges.json ? ranges : add_array(mappings, entry->label), entry,
			  field->type == SILLAGE_TYPE_SIGNED);
	}
}

static void describe_number(struct node class, const struct sillage_field *field)
{
	static const char *const types[] = {
		[SILLAGE_TYPE_UNSIGNED] = "fixed-length-unsigned-integer",
		[SILLAGE_TYPE_SIGNED] = "fixed-length-signed-integer",
		[SILLAGE_TYPE_FLOAT] = "fixed-length-floating-point-number",
	};

	add_text(class, "type", types[field->type]);
	add_number(class, "length", 8 * field->size);
	add_number(class, "alignment", 8);
	add_text(class, "byte-order",
		 field->flags & SILLAGE_FIELD_BIG_ENDIAN ? "big-endian" : "little-endian");
	if (field->flags & SILLAGE_FIELD_HEX && field->type != SILLAGE_TYPE_FLOAT)
		add_number(class, "preferred-display-base", 16);
	if (field->entries)
		add_mappings(class, field);
}

static void add_location(struct node class, const char *key, const char *origin, const char *name)
{
	struct node location = add_object(class, key);

	add_text(location, "origin", origin);
	add_text(add_array(location, "path"), NULL, name);
}

static void describe_run(struct node class, const struct sillage_field *field, const char *origin)
{
	static const char *const types[][2] = {
		{ "static-length-array", "dynamic-length-array" },
		{ "static-length-string", "dynamic-length-string" },
		{ "static-length-blob", "dynamic-length-blob" },
	};
	size_t kind = field->type == SILLAGE_TYPE_BLOB ? 2 : field->type == SILLAGE_TYPE_TEXT;
	bool is_dynamic = field->shape == SILLAGE_SHAPE_SEQUENCE;

	add_text(class, "type", types[kind][is_dynamic]);
	if (is_dynamic)
		add_location(class, "length-field-location", origin, field[-1].name);
	else
		add_number(class, "length", field->length);
	if (!kind)
		describe_number(add_object(class, "element-field-class"), field);
	else if (field->type == SILLAGE_TYPE_BLOB && field->media_type)
		add_text(class, "media-type", field->media_type);
}

/* Returns the members of a new structure. */
static struct node add_structure(struct node parent, const char *key)
{
	struct node structure = add_object(parent, key);

	add_text(structure, "type", "structure");
	return add_array(structure, "member-classes");
}

static struct node add_named(struct node list, const char *name)
{
	struct node item = add_object(list, NULL);

	add_text(item, "name", name);
	return item;
}

/* Returns the class of the new member. `origin` names the scope that it is in. */
static struct node add_field(struct node members, const struct sillage_field *field,
			     const char *origin)
{
	struct node class = add_object(add_named(members, field->name), "field-class");

	if (field->shape == SILLAGE_SHAPE_STRING)
		add_text(class, "type", "null-terminated-string");
	else if (field->shape == SILLAGE_SHAPE_SCALAR)
		describe_number(class, field);
	else
		describe_run(class, field, origin);
	return class;
}

static void add_fields(struct node parent, const char *key, const char *origin,
		       const struct sillage_field *fields)
{
	struct node members = add_structure(parent, key);

	for (; fields->name; fields++)
		if (field_is_written(fields))
			add_field(members, fields, origin);
}

static void add_header_field(struct node members, const struct header_field *part)
{
	struct node class = add_field(members, &part->field, NULL);

	if (part->role)
		add_text(add_array(class, "roles"), NULL, part->role);
}

static void add_header(struct node parent, const char *key, const struct header_field *parts)
{
	struct node members = add_structure(parent, key);

	for (; parts->field.name; parts++)
		add_header_field(members, parts);
}

static void add_event_header(struct node stream)
{
	struct node members = add_structure(stream, "event-record-header-field-class");
	struct node variant, options;

	add_header_field(members, &event_header_selector);
	variant = add_object(add_named(members, "v"), "field-class");
	add_text(variant, "type", "variant");
	add_location(variant, "selector-field-location", "event-record-header", "id");
	options = add_array(variant, "options");
	for (size_t form = 0; form < HEADER_FORM_COUNT; form++) {
		const struct sillage_enum_entry *entry = &event_header_selector.field.entries[form];
		struct node option = add_named(options, entry->label);

		add_range(add_array(option, "selector-field-ranges"), entry, false);
		add_header(option, "field-class", event_header_forms[form]);
	}
}

static void write_preamble(struct buffer *out, const struct trace_description *trace)
{
	struct node fragment = fragment_begin(out, "preamble"), uuid;

	add_number(fragment, "version", 2);
	uuid = add_array(fragment, "uuid");
	for (size_t i = 0; i < CTF_UUID_SIZE; i++)
		add_number(uuid, NULL, trace->uuid[i]);
	fragment_end(fragment);
}

static void write_clock(struct buffer *out, const struct trace_description *trace)
{
	struct node fragment = fragment_begin(out, "clock-class"), offset;

	add_text(fragment, "id", CLOCK_ID);
	add_text(fragment, "name", CLOCK_ID);
	add_uuid(fragment, "uid", trace->clock_uuid);
	add_text(fragment, "description", "Monotonic Clock");
	add_number(fragment, "frequency", NS_PER_S);
	add_text(fragment, "origin", "unix-epoch");
	offset = add_object(fragment, "offset-from-origin");
	add_number(offset, "seconds", trace->clock_offset_ns / NS_PER_S);
	add_number(offset, "cycles", trace->clock_offset_ns % NS_PER_S);
	fragment_end(fragment);
}

static void write_trace(struct buffer *out, const struct trace_description *trace)
{
	struct node fragment = fragment_begin(out, "trace-class"), environment;

	write_preamble(out, trace);
	add_text(fragment, "namespace", LTTNG_NAMESPACE);
	add_text(fragment, "name", "");
	add_uuid(fragment, "uid", trace->uuid);
	environment = add_object(fragment, "environment");
	for (const struct environment_entry *entry = trace->environment; entry->name; entry++)
		add(environment, entry->name,
		    entry->text ? json_object_new_string(entry->text)
				: json_object_new_int64(entry->number));
	add_header(fragment, "packet-header-field-class", packet_header_fields);
	fragment_end(fragment);
	write_clock(out, trace);
}

static void write_stream(struct buffer *out, uint32_t id, bool is_per_cpu,
			 const struct sillage_field *context)
{
	struct node fragment = fragment_begin(out, "data-stream-class");

	add_number(fragment, "id", id);
	add_text(fragment, "default-clock-class-id", CLOCK_ID);
	add_header(fragment, "packet-context-field-class",
		   is_per_cpu ? packet_context_fields : shared_packet_context_fields);
	add_event_header(fragment);
	if (context->name)
		add_fields(fragment, "event-record-common-context-field-class",
			   "event-record-common-context", context);
	fragment_end(fragment);
}

static void write_event(struct buffer *out, uint32_t stream_id, uint32_t id,
			const struct sillage_class *class, const struct sillage_field *context)
{
	struct node fragment = fragment_begin(out, "event-record-class"), attributes;

	add_text(fragment, "name", class->name);
	add_number(fragment, "id", id);
	add_number(fragment, "data-stream-class-id", stream_id);
	attributes = add_object(add_object(fragment, "attributes"), LTTNG_NAMESPACE);
	if (class->level != METADATA_NO_LEVEL)
		add_text(attributes, "log-level", level_ctf2_name(class->level));
	if (class->model_uri)
		add_text(attributes, "emf-uri", class->model_uri);
	if (context->name)
		add_fields(fragment, "specific-context-field-class",
			   "event-record-specific-context", context);
	add_fields(fragment, "payload-field-class", "event-record-payload", class->fields);
	fragment_end(fragment);
}

const struct metadata_format metadata_ctf_2 = { write_trace, write_stream, write_event };
