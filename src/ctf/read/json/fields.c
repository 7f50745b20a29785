#include "ctf/read/json/fields.h"

#include <string.h>

#include "base/text.h"

/* In the order of enum ctf_scope. */
static const char *const origins[] = {
	"packet-header",
	"packet-context",
	"event-record-header",
	"event-record-common-context",
	"event-record-specific-context",
	"event-record-payload",
	NULL,
};

/* In the order of the bits of enum ctf_role. */
static const char *const roles[CTF_ROLE_COUNT + 1] = {
	"packet-magic-number",
	"data-stream-class-id",
	"data-stream-id",
	"packet-total-length",
	"packet-content-length",
	"default-clock-timestamp",
	"packet-end-default-clock-timestamp",
	"discarded-event-record-counter-snapshot",
	"packet-sequence-number",
	"event-record-class-id",
	"metadata-stream-uuid",
};

static int read_location(struct ctf_builder *builder, json_object *json, const char *name,
			 struct ctf_type *type)
{
	struct ctf_location *location;
	json_object *object = NULL, *path = NULL;
	int origin = -1;

	if (property_get(builder, json, name, json_type_object, REQUIRED, &object) ||
	    property_choice(builder, object, "origin", OPTIONAL, origins, &origin) ||
	    property_get(builder, object, "path", json_type_array, REQUIRED, &path))
		return -1;
	location = build_location(builder, json_object_array_length(path));
	if (!location)
		return -1;
	location->start = origin < 0 ? CTF_FROM_PARENT : CTF_FROM_SCOPE;
	location->scope = MAX(origin, 0);
	location->count = 0;
	for (size_t i = 0; i < json_object_array_length(path); i++) {
		json_object *step = json_object_array_get_idx(path, i);
		const char **next = &location->names[location->count];

		/* Going down and then up is going nowhere. */
		if (!step && location->count && next[-1]) {
			location->count--;
			continue;
		}
		if (step && !json_object_is_type(step, json_type_string))
			return build_fail(builder, "`path` must hold names and nulls");
		*next = step ? build_text(builder, json_object_get_string(step)) : NULL;
		if (step && !*next)
			return -1;
		location->count++;
	}
	type->location = location;
	return 0;
}

static int read_alignment(struct ctf_builder *builder, json_object *json, const char *name,
			  struct ctf_type *type)
{
	uint64_t bits = 1;

	if (property_unsigned(builder, json, name, OPTIONAL, &bits))
		return -1;
	return build_set_alignment(builder, type, bits);
}

static int read_number_layout(struct ctf_builder *builder, json_object *json, struct ctf_type *type)
{
	static const char *const byte_orders[] = { "little-endian", "big-endian", NULL };
	static const char *const bit_orders[] = { "first-to-last", "last-to-first", NULL };
	int big = 0, backward = -1;
	uint64_t bits = 0;

	if (type->extent == CTF_TERMINATED) {
		type->bits = 64;
		type->alignment = 8;
		return 0;
	}
	if (property_unsigned(builder, json, "length", REQUIRED, &bits) ||
	    property_choice(builder, json, "byte-order", REQUIRED, byte_orders, &big) ||
	    property_choice(builder, json, "bit-order", OPTIONAL, bit_orders, &backward) ||
	    read_alignment(builder, json, "alignment", type))
		return -1;
	type->byte_order = big ? CTF_BIG : CTF_LITTLE;
	type->reversed = backward >= 0 && backward != big;
	return build_set_bits(builder, type, bits);
}

static int read_layout(struct ctf_builder *builder, json_object *json, struct ctf_type *type)
{
	if (ctf_is_number(type))
		return read_number_layout(builder, json, type);
	if (type->extent == CTF_DYNAMIC)
		return read_location(builder, json, "length-field-location", type);
	if (type->extent == CTF_FIXED && type->kind != CTF_STRUCT && type->kind < CTF_VARIANT)
		return property_unsigned(builder, json, "length", REQUIRED, &type->length);
	return 0;
}

static int read_mappings(struct ctf_builder *builder, json_object *json, const char *name,
			 struct ctf_type *type)
{
	json_object *object = NULL;
	struct json_object_iter entry;

	if (property_get(builder, json, name, json_type_object, OPTIONAL, &object))
		return -1;
	if (!object)
		return 0;
	type->mappings =
		build_alloc(builder, json_object_object_length(object) * sizeof(*type->mappings));
	if (!type->mappings)
		return -1;
	json_object_object_foreachC(object, entry)
	{
		struct ctf_mapping *mapping = &type->mappings[type->mapping_count++];

		mapping->label = build_text(builder, entry.key);
		if (!mapping->label ||
		    property_ranges(builder, object, entry.key, REQUIRED, &mapping->ranges))
			return -1;
	}
	return 0;
}

static int read_roles(struct ctf_builder *builder, json_object *json, struct ctf_type *type)
{
	bool is_uuid = type->kind == CTF_BLOB && type->length == CTF_UUID_SIZE;
	json_object *names = NULL;

	if (property_get(builder, json, "roles", json_type_array, OPTIONAL, &names))
		return -1;
	for (size_t i = 0; names && i < json_object_array_length(names); i++) {
		const char *name = json_object_get_string(json_object_array_get_idx(names, i));
		int role = property_find_choice(builder, "roles", name ? name : "null", roles);

		if (role < 0)
			return -1;
		if (1 << role == CTF_ROLE_UUID ? !is_uuid : type->kind != CTF_UNSIGNED)
			return build_fail(builder, "this type cannot have the role `%s`",
					  roles[role]);
		type->roles |= 1U << role;
	}
	return 0;
}

static int read_integer(struct json_parser *parser, json_object *json, struct ctf_type *type)
{
	uint64_t base = 10;

	if (property_unsigned(parser->builder, json, "preferred-display-base", OPTIONAL, &base))
		return -1;
	if (base != 2 && base != 8 && base != 10 && base != 16)
		return build_fail(parser->builder,
				  "`preferred-display-base` must be 2, 8, 10 or 16");
	type->base = base;
	return read_mappings(parser->builder, json, "mappings", type);
}

static int read_bit_map(struct json_parser *parser, json_object *json, struct ctf_type *type)
{
	return read_mappings(parser->builder, json, "flags", type);
}

static int read_string(struct json_parser *parser, json_object *json, struct ctf_type *type)
{
	static const char *const encodings[] = { "utf-8",    "utf-16be", "utf-16le",
						 "utf-32be", "utf-32le", NULL };
	int encoding = 0;

	if (property_choice(parser->builder, json, "encoding", OPTIONAL, encodings, &encoding))
		return -1;
	type->unit = 1 << (encoding + 1) / 2;
	type->byte_order = encoding % 2 ? CTF_BIG : CTF_LITTLE;
	return 0;
}

static int read_blob(struct json_parser *parser, json_object *json, struct ctf_type *type)
{
	const char *media_type = "application/octet-stream";

	if (property_text(parser->builder, json, "media-type", OPTIONAL, &media_type))
		return -1;
	type->media_type = build_text(parser->builder, media_type);
	return type->media_type ? 0 : -1;
}

static int read_member(struct json_parser *parser, json_object *json, struct ctf_type *owner)
{
	struct ctf_builder *builder = parser->builder;
	bool is_option = owner->kind == CTF_VARIANT;
	struct ctf_member member = { 0 };
	const char *name = NULL;

	if (property_text(builder, json, "name", is_option ? OPTIONAL : REQUIRED, &name) ||
	    (is_option &&
	     property_ranges(builder, json, "selector-field-ranges", REQUIRED, &member.ranges)))
		return -1;
	member.name = member.spelling = name ? build_text(builder, name) : NULL;
	if (name && !member.name)
		return -1;
	member.type = json_field_class(parser, json, "field-class");
	if (member.type)
		return build_add_member(builder, owner, member);
	/* Naming every level of a deep type would crowd out the cause. */
	if (name && strlen(builder->err->message) < sizeof(builder->err->message) / 4)
		return error_prefix(builder->err, "in `%.80s`", name);
	return -1;
}

static int read_members(struct json_parser *parser, json_object *json, const char *name,
			enum presence presence, struct ctf_type *type)
{
	json_object *members = NULL;

	if (property_get(parser->builder, json, name, json_type_array, presence, &members))
		return -1;
	for (size_t i = 0; members && i < json_object_array_length(members); i++)
		if (read_member(parser, json_object_array_get_idx(members, i), type))
			return -1;
	return 0;
}

static int read_struct(struct json_parser *parser, json_object *json, struct ctf_type *type)
{
	if (read_alignment(parser->builder, json, "minimum-alignment", type))
		return -1;
	return read_members(parser, json, "member-classes", OPTIONAL, type);
}

static int read_array(struct json_parser *parser, json_object *json, struct ctf_type *type)
{
	struct ctf_type *element = json_field_class(parser, json, "element-field-class");

	if (!element || read_alignment(parser->builder, json, "minimum-alignment", type))
		return -1;
	return build_set_element(parser->builder, type, element);
}

static int read_variant(struct json_parser *parser, json_object *json, struct ctf_type *type)
{
	if (read_location(parser->builder, json, "selector-field-location", type))
		return -1;
	return read_members(parser, json, "options", REQUIRED, type);
}

static int read_optional(struct json_parser *parser, json_object *json, struct ctf_type *type)
{
	struct ctf_type *element = json_field_class(parser, json, "field-class");

	if (!element || read_location(parser->builder, json, "selector-field-location", type) ||
	    property_ranges(parser->builder, json, "selector-field-ranges", OPTIONAL,
			    &type->ranges))
		return -1;
	return build_set_element(parser->builder, type, element);
}

static const struct field_kind {
	const char *name;
	enum ctf_kind kind;
	enum ctf_extent extent;
	int (*read)(struct json_parser *parser, json_object *json, struct ctf_type *type);
} field_kinds[] = {
	{ "fixed-length-unsigned-integer", CTF_UNSIGNED, CTF_FIXED, read_integer },
	{ "fixed-length-signed-integer", CTF_SIGNED, CTF_FIXED, read_integer },
	{ "variable-length-unsigned-integer", CTF_UNSIGNED, CTF_TERMINATED, read_integer },
	{ "variable-length-signed-integer", CTF_SIGNED, CTF_TERMINATED, read_integer },
	{ "fixed-length-boolean", CTF_BOOL, CTF_FIXED, NULL },
	{ "fixed-length-bit-array", CTF_BITS, CTF_FIXED, NULL },
	{ "fixed-length-bit-map", CTF_BITS, CTF_FIXED, read_bit_map },
	{ "fixed-length-floating-point-number", CTF_REAL, CTF_FIXED, NULL },
	{ "null-terminated-string", CTF_STRING, CTF_TERMINATED, read_string },
	{ "static-length-string", CTF_STRING, CTF_FIXED, read_string },
	{ "dynamic-length-string", CTF_STRING, CTF_DYNAMIC, read_string },
	{ "static-length-blob", CTF_BLOB, CTF_FIXED, read_blob },
	{ "dynamic-length-blob", CTF_BLOB, CTF_DYNAMIC, read_blob },
	{ "structure", CTF_STRUCT, CTF_FIXED, read_struct },
	{ "static-length-array", CTF_ARRAY, CTF_FIXED, read_array },
	{ "dynamic-length-array", CTF_ARRAY, CTF_DYNAMIC, read_array },
	{ "variant", CTF_VARIANT, CTF_FIXED, read_variant },
	{ "optional", CTF_OPTIONAL, CTF_FIXED, read_optional },
};

static struct ctf_type *read_kind(struct json_parser *parser, json_object *json,
				  const struct field_kind *kind)
{
	struct ctf_type *type = build_pattern(parser->builder, kind->kind);

	if (!type)
		return NULL;
	type->extent = kind->extent;
	if (read_layout(parser->builder, json, type) || read_roles(parser->builder, json, type) ||
	    (kind->read && kind->read(parser, json, type)))
		return NULL;
	return type;
}

struct ctf_type *json_field_class(struct json_parser *parser, json_object *object, const char *name)
{
	json_object *json = json_object_object_get(object, name);
	const char *text = "";

	if (json_object_is_type(json, json_type_string)) {
		struct ctf_type *alias;

		text = json_object_get_string(json);
		alias = table_find(&parser->aliases, text_bytes(text));
		return alias ? alias
			     : build_fail_null(parser->builder, "unknown alias `%.80s`", text);
	}
	if (property_get(parser->builder, object, name, json_type_object, REQUIRED, &json) ||
	    property_text(parser->builder, json, "type", REQUIRED, &text))
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(field_kinds); i++)
		if (!strcmp(field_kinds[i].name, text))
			return read_kind(parser, json, &field_kinds[i]);
	return build_fail_null(parser->builder, "unknown type of field `%.80s`", text);
}
