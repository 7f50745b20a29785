#include "ctf/read/json/fragments.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "ctf/read/json/fields.h"
#include "event/level.h"

/* A level of types takes three of JSON: the type, the array of its members, and a member. */
#define MAX_JSON_DEPTH (3 * CTF_MAX_DEPTH + 8)

static const char *const scope_properties[CTF_SCOPE_COUNT] = {
	"packet-header-field-class",	   "packet-context-field-class",
	"event-record-header-field-class", "event-record-common-context-field-class",
	"specific-context-field-class",	   "payload-field-class",
};

static int read_scopes(struct json_parser *parser, json_object *json, struct ctf_type **scopes,
		       enum ctf_scope first, enum ctf_scope last)
{
	for (enum ctf_scope scope = first; scope <= last; scope++) {
		const struct ctf_type *pattern;

		if (!json_object_object_get(json, scope_properties[scope]))
			continue;
		pattern = json_field_class(parser, json, scope_properties[scope]);
		scopes[scope] = pattern ? build_scope(parser->builder, pattern) : NULL;
		if (!scopes[scope])
			return -1;
	}
	return 0;
}

static int read_uuid(struct ctf_builder *builder, json_object *bytes)
{
	uint8_t *uuid = build_alloc(builder, CTF_UUID_SIZE);

	if (!uuid)
		return -1;
	if (json_object_array_length(bytes) != CTF_UUID_SIZE)
		return build_fail(builder, "`uuid` must hold %d bytes", CTF_UUID_SIZE);
	for (size_t i = 0; i < CTF_UUID_SIZE; i++)
		uuid[i] = json_object_get_int(json_object_array_get_idx(bytes, i));
	builder->metadata->uuid = uuid;
	return 0;
}

static int read_preamble(struct json_parser *parser, json_object *json)
{
	struct ctf_builder *builder = parser->builder;
	json_object *uuid = NULL, *extensions = NULL;
	uint64_t version = 0;

	if (property_unsigned(builder, json, "version", REQUIRED, &version) ||
	    property_get(builder, json, "uuid", json_type_array, OPTIONAL, &uuid) ||
	    property_get(builder, json, "extensions", json_type_object, OPTIONAL, &extensions))
		return -1;
	if (version != 2)
		return build_fail(builder, "`version` must be 2");
	if (extensions && json_object_object_length(extensions))
		return build_fail(
			builder, "the trace needs an extension of CTF 2, from `%.80s`",
			(const char *)lh_entry_k(json_object_get_object(extensions)->head));
	return uuid ? read_uuid(builder, uuid) : 0;
}

static int read_alias(struct json_parser *parser, json_object *json)
{
	struct ctf_type *pattern;
	const char *name = "";

	if (property_text(parser->builder, json, "name", REQUIRED, &name))
		return -1;
	if (table_find(&parser->aliases, text_bytes(name)))
		return build_fail(parser->builder, "the alias `%.80s` is declared twice", name);
	pattern = json_field_class(parser, json, "field-class");
	return pattern ? table_add(&parser->aliases, text_bytes(name), pattern,
				   parser->builder->err)
		       : -1;
}

static int read_environment(struct ctf_builder *builder, json_object *environment)
{
	struct json_object_iter entry;

	json_object_object_foreachC(environment, entry)
	{
		bool is_text = json_object_is_type(entry.val, json_type_string);

		if (!is_text && !json_object_is_type(entry.val, json_type_int))
			return build_fail(builder, "`%.80s` must be a string or an integer",
					  entry.key);
		if (build_setting(builder, entry.key,
				  is_text ? json_object_get_string(entry.val) : NULL,
				  is_text ? 0 : json_object_get_int64(entry.val)))
			return -1;
	}
	return 0;
}

static int read_identity(struct ctf_builder *builder, json_object *json)
{
	const char *space = "", *name = "", *uid = NULL;
	char *identity;

	if (property_text(builder, json, "namespace", OPTIONAL, &space) ||
	    property_text(builder, json, "name", OPTIONAL, &name) ||
	    property_text(builder, json, "uid", OPTIONAL, &uid))
		return -1;
	if (!uid)
		return 0;
	identity = build_check(builder, text_format("%s\n%s\n%s", uid, space, name));
	builder->metadata->uid = identity ? build_text(builder, identity) : NULL;
	free(identity);
	return builder->metadata->uid ? 0 : -1;
}

static int read_trace_class(struct json_parser *parser, json_object *json)
{
	struct ctf_builder *builder = parser->builder;
	json_object *environment = NULL;

	if (builder->metadata->packet_header)
		return build_fail(builder, "there are two trace classes");
	if (property_get(builder, json, "environment", json_type_object, OPTIONAL, &environment) ||
	    (environment && read_environment(builder, environment)) || read_identity(builder, json))
		return -1;
	return read_scopes(parser, json, &builder->metadata->packet_header, CTF_PACKET_HEADER,
			   CTF_PACKET_HEADER);
}

static int read_clock_class(struct json_parser *parser, json_object *json)
{
	struct ctf_builder *builder = parser->builder;
	json_object *offset = NULL, *seconds = NULL;
	uint64_t frequency = 0, cycles = 0;
	const char *id = "";

	if (property_text(builder, json, "id", REQUIRED, &id) ||
	    property_unsigned(builder, json, "frequency", REQUIRED, &frequency) ||
	    property_get(builder, json, "offset-from-origin", json_type_object, OPTIONAL,
			 &offset) ||
	    property_get(builder, offset, "seconds", json_type_int, OPTIONAL, &seconds) ||
	    property_unsigned(builder, offset, "cycles", OPTIONAL, &cycles))
		return -1;
	return build_clock(builder, id, frequency, json_object_get_int64(seconds), cycles) ? 0 : -1;
}

static int read_stream_class(struct json_parser *parser, json_object *json)
{
	struct ctf_builder *builder = parser->builder;
	struct ctf_stream_class *class = build_alloc(builder, sizeof(*class));
	const char *clock = NULL;

	if (!class || property_unsigned(builder, json, "id", OPTIONAL, &class->id) ||
	    property_text(builder, json, "default-clock-class-id", OPTIONAL, &clock) ||
	    read_scopes(parser, json, class->scopes, CTF_PACKET_CONTEXT, CTF_STREAM_EVENT_CONTEXT))
		return -1;
	class->clock = clock ? table_find(&builder->clocks, text_bytes(clock)) : NULL;
	if (clock && !class->clock)
		return build_fail(builder, "unknown clock `%.80s`", clock);
	return build_add_stream_class(builder, class);
}

static int level_of(json_object *json)
{
	static const char *const spaces[] = { "lttng.org,2009", "babeltrace.org,2020" };
	json_object *attributes = json_object_object_get(json, "attributes");

	for (size_t i = 0; i < ARRAY_SIZE(spaces); i++) {
		const char *name = json_object_get_string(json_object_object_get(
			json_object_object_get(attributes, spaces[i]), "log-level"));

		for (int level = 0; name && level < LEVEL_COUNT; level++)
			if (!strcmp(name, level_ctf2_name(level)))
				return level;
	}
	return -1;
}

static int read_event_class(struct json_parser *parser, json_object *json)
{
	struct ctf_builder *builder = parser->builder;
	struct ctf_event_class *class = build_alloc(builder, sizeof(*class));
	uint64_t stream_class_id = 0;
	const char *name = "<unknown>";

	if (!class || property_text(builder, json, "name", OPTIONAL, &name) ||
	    property_unsigned(builder, json, "id", OPTIONAL, &class->id) ||
	    property_unsigned(builder, json, "data-stream-class-id", OPTIONAL, &stream_class_id))
		return -1;
	if (read_scopes(parser, json, class->scopes, CTF_EVENT_CONTEXT, CTF_PAYLOAD))
		return error_prefix(builder->err, "in the event `%.80s`", name);
	class->level = level_of(json);
	class->name = build_text(builder, name);
	return class->name ? build_add_event_class(builder, class, stream_class_id) : -1;
}

static int read_fragment(struct json_parser *parser, json_object *json, bool is_first)
{
	static const struct {
		const char *name;
		int (*read)(struct json_parser *parser, json_object *json);
	} kinds[] = {
		{ "preamble", read_preamble },
		{ "field-class-alias", read_alias },
		{ "trace-class", read_trace_class },
		{ "clock-class", read_clock_class },
		{ "data-stream-class", read_stream_class },
		{ "event-record-class", read_event_class },
	};
	const char *type = "";

	if (property_text(parser->builder, json, "type", REQUIRED, &type))
		return -1;
	if (is_first != !strcmp(type, "preamble"))
		return build_fail(parser->builder,
				  "the first fragment, and no other, is the preamble");
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(kinds[i].name, type))
			return kinds[i].read(parser, json);
	return build_fail(parser->builder, "unknown type of fragment `%.80s`", type);
}

static void take_lines(struct ctf_builder *builder, struct bytes *text, size_t size)
{
	const char *taken = bytes_take(text, size);

	for (size_t i = 0; taken && i < size; i++)
		builder->line += taken[i] == '\n';
}

static int refuse_syntax(struct ctf_builder *builder, enum json_tokener_error cause)
{
	if (cause == json_tokener_error_depth)
		return build_fail(builder, "types nest more than %d deep", CTF_MAX_DEPTH);
	if (cause == json_tokener_continue)
		return build_fail(builder, "the file ends inside a fragment");
	return build_fail(builder, "invalid JSON: %s",
			  cause ? json_tokener_error_desc(cause) : "a fragment is null");
}

static int read_fragments(struct json_parser *parser, json_tokener *tokener, struct bytes text)
{
	static const char blanks[] = { JSON_RECORD_SEPARATOR, ' ', '\t', '\r', '\n', '\0' };
	struct ctf_builder *builder = parser->builder;

	for (bool is_first = true;; is_first = false) {
		json_object *json;
		int result;

		take_lines(builder, &text, strspn(text.data, blanks));
		if (!text.size)
			return is_first ? build_fail(builder, "there is no preamble") : 0;
		json_tokener_reset(tokener);
		json = json_tokener_parse_ex(tokener, text.data, (int)text.size);
		result = json ? read_fragment(parser, json, is_first) : 0;
		json_object_put(json);
		if (result)
			return -1;
		take_lines(builder, &text, json_tokener_get_parse_end(tokener));
		if (!json)
			return refuse_syntax(builder, json_tokener_get_error(tokener));
	}
}

int json_parse_fragments(struct ctf_builder *builder, struct bytes text)
{
	struct json_parser parser = { .builder = builder };
	json_tokener *tokener = build_check(builder, json_tokener_new_ex(MAX_JSON_DEPTH));
	int result;

	if (!tokener)
		return -1;
	result = read_fragments(&parser, tokener, text);
	json_tokener_free(tokener);
	table_release(&parser.aliases, NULL);
	if (!result && !builder->metadata->stream_classes.count)
		return build_fail(builder, "the file ends before any data stream class");
	return result;
}
