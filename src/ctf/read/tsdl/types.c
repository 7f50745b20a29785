#include "ctf/read/tsdl/types.h"

#include <stdio.h>
#include <string.h>

#include "ctf/read/tsdl/scalars.h"

#define C_TYPE_WORDS \
	" char double float int long short signed unsigned void _Bool _Complex _Imaginary "
#define MAX_TYPE_NAME 1024

struct type_name {
	char text[MAX_TYPE_NAME];
};

/* What follows the type in a declaration. */
struct declarator {
	const char *name;
	struct ctf_type *type;
};

/* Adds the token at hand to a name of several words. `const` changes nothing in a trace. */
static int take_into_name(struct tsdl_lexer *lexer, struct type_name *name)
{
	size_t size = strlen(name->text);

	if (size + lexer->text.size + 2 > sizeof(name->text))
		return build_fail(lexer->builder, "the name of a type is longer than %d bytes",
				  MAX_TYPE_NAME - 2);
	if (!tsdl_is(lexer, "const"))
		snprintf(name->text + size, sizeof(name->text) - size, "%s%s", size ? " " : "",
			 lexer->text.data);
	return tsdl_advance(lexer);
}

static struct ctf_type *read_named_type(struct tsdl_parser *parser)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	struct type_name name = { "" };

	if (lexer->token != TSDL_WORD) {
		tsdl_unexpected(lexer, "a type");
		return NULL;
	}
	do {
		if (take_into_name(lexer, &name))
			return NULL;
	} while (lexer->token != TSDL_TEXT &&
		 tsdl_listed(C_TYPE_WORDS "const * ", lexer->text.data));
	return tsdl_find_type(parser, name.text);
}

static const struct ctf_location *make_location(struct tsdl_parser *parser, const char *path)
{
	static const char *const prefixes[CTF_SCOPE_COUNT] = {
		"trace.packet.header.",	 "stream.packet.context.", "stream.event.header.",
		"stream.event.context.", "event.context.",	   "event.fields.",
	};
	struct ctf_builder *builder = parser->lexer.builder;
	struct ctf_location *location;
	size_t scope = 0, count = 1;
	char *names;

	while (scope < CTF_SCOPE_COUNT &&
	       strncmp(path, prefixes[scope], strlen(prefixes[scope])) != 0)
		scope++;
	path += scope < CTF_SCOPE_COUNT ? strlen(prefixes[scope]) : 0;
	for (const char *at = path; *at; at++)
		count += *at == '.';
	names = build_text(builder, path);
	location = names ? build_location(builder, count) : NULL;
	if (!location)
		return NULL;
	location->start = scope < CTF_SCOPE_COUNT ? CTF_FROM_SCOPE : CTF_FROM_ANYWHERE;
	location->scope = scope;
	location->tsdl = true;
	for (size_t i = 0; i < count; i++)
		location->names[i] = strsep(&names, ".");
	location->home = tsdl_home_of(parser, location->names[0]);
	return location;
}

static int set_length(struct tsdl_parser *parser, struct ctf_type *array,
		      const struct tsdl_value *length)
{
	struct ctf_builder *builder = parser->lexer.builder;
	const struct ctf_setting *setting;

	if (!length->text)
		return tsdl_unsigned(builder, "[]", length, &array->length);
	if (strncmp(length->text, "env.", strlen("env.")) != 0) {
		array->extent = CTF_DYNAMIC;
		array->location = make_location(parser, length->text);
		return array->location ? 0 : -1;
	}
	setting = ctf_environment_find(builder->metadata, length->text + strlen("env."));
	if (!setting || setting->text || setting->number < 0)
		return build_fail(builder, "`%s` is not a length", length->text);
	array->length = setting->number;
	return 0;
}

static int descend(struct tsdl_parser *parser)
{
	if (++parser->depth <= CTF_MAX_DEPTH)
		return 0;
	return build_fail(parser->lexer.builder, "types nest more than %d deep", CTF_MAX_DEPTH);
}

static bool is_byte(const struct ctf_type *type)
{
	return ctf_is_integer(type) && type->bits == 8 && type->alignment == 8;
}

/* As in C, the first pair of brackets is the outermost array. */
static struct ctf_type *read_dimensions(struct tsdl_parser *parser, struct ctf_type *element)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	struct tsdl_value length;
	struct ctf_type *array;

	if (!tsdl_is(lexer, "["))
		return element;
	if (descend(parser) || tsdl_advance(lexer) || tsdl_value(lexer, &length) ||
	    tsdl_expect(lexer, "]"))
		return NULL;
	element = read_dimensions(parser, element);
	parser->depth--;
	if (!element)
		return NULL;
	array = build_pattern(lexer->builder,
			      is_byte(element) && element->unit ? CTF_STRING : CTF_ARRAY);
	if (!array || set_length(parser, array, &length))
		return NULL;
	array->unit = array->kind == CTF_STRING;
	return array->unit || !build_set_element(lexer->builder, array, element) ? array : NULL;
}

static struct ctf_type *read_bit_field(struct tsdl_lexer *lexer, const struct ctf_type *unit)
{
	struct ctf_type *type = build_pattern_copy(lexer->builder, unit);
	struct tsdl_value bits;

	if (!type || tsdl_advance(lexer) || tsdl_value(lexer, &bits))
		return NULL;
	if (!ctf_is_integer(unit) || (unit->bits & (unit->bits - 1)) || bits.number > unit->bits)
		return build_fail_null(lexer->builder, "a bit field does not fit its type");
	type->boundary = unit->bits;
	type->alignment = 1;
	return build_set_bits(lexer->builder, type, bits.number) ? NULL : type;
}

static int read_declarator(struct tsdl_parser *parser, struct ctf_type *type,
			   struct declarator *out)
{
	out->name = tsdl_word(&parser->lexer);
	if (!out->name)
		return -1;
	out->type = tsdl_is(&parser->lexer, ":") ? read_bit_field(&parser->lexer, type)
						 : read_dimensions(parser, type);
	return out->type ? 0 : -1;
}

static int add_member(struct tsdl_parser *parser, struct ctf_type *owner, struct declarator field,
		      const char *media_type)
{
	struct ctf_builder *builder = parser->lexer.builder;
	const char *spelling = build_text(builder, field.name);
	struct ctf_type *type = field.type;

	if (media_type && type->kind == CTF_ARRAY && is_byte(type->element)) {
		type = build_pattern_copy(builder, type);
		if (!type)
			return -1;
		type->kind = CTF_BLOB;
		type->media_type = media_type;
	}
	if (!spelling || tsdl_name_field(parser, spelling, owner))
		return -1;
	return build_add_member(
		builder, owner,
		(struct ctf_member){ spelling + (*spelling == '_'), spelling, type });
}

static int read_members(struct tsdl_parser *parser, struct ctf_type *owner)
{
	struct tsdl_names names;
	int result = tsdl_advance(&parser->lexer);

	tsdl_enter(parser, &names);
	while (!result && !tsdl_is(&parser->lexer, "}"))
		result = tsdl_declaration(parser, owner);
	tsdl_leave(parser);
	return result ? -1 : tsdl_advance(&parser->lexer);
}

/* Takes the keyword, and the name that may follow it. Returns whether there was one, or -1. */
static int read_tag(struct tsdl_lexer *lexer, struct type_name *name)
{
	name->text[0] = '\0';
	if (take_into_name(lexer, name))
		return -1;
	if (lexer->token != TSDL_WORD)
		return 0;
	return take_into_name(lexer, name) ? -1 : 1;
}

static struct ctf_type *read_struct_alignment(struct tsdl_lexer *lexer, struct ctf_type *type)
{
	struct tsdl_value bits;

	if (!type || !tsdl_is(lexer, "align"))
		return type;
	type = build_pattern_copy(lexer->builder, type);
	if (!type || tsdl_advance(lexer) || tsdl_expect(lexer, "(") || tsdl_value(lexer, &bits) ||
	    build_set_alignment(lexer->builder, type, bits.number) || tsdl_expect(lexer, ")"))
		return NULL;
	return type;
}

static struct ctf_type *read_struct(struct tsdl_parser *parser)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	struct type_name name;
	struct ctf_type *type;
	int named = read_tag(lexer, &name);

	if (named < 0)
		return NULL;
	if (!tsdl_is(lexer, "{"))
		return read_struct_alignment(lexer, tsdl_find_type(parser, name.text));
	type = build_pattern(lexer->builder, CTF_STRUCT);
	if (!type)
		return NULL;
	type->serial = ++parser->struct_count;
	if (read_members(parser, type))
		return NULL;
	type = read_struct_alignment(lexer, type);
	return type && named && tsdl_name_type(parser, name.text, type) ? NULL : type;
}

static struct ctf_type *read_variant(struct tsdl_parser *parser)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	const struct ctf_location *location = NULL;
	struct type_name name;
	struct ctf_type *type;
	int named = read_tag(lexer, &name);

	if (named < 0)
		return NULL;
	if (tsdl_is(lexer, "<")) {
		const char *path = tsdl_advance(lexer) ? NULL : tsdl_path(lexer);

		location = path ? make_location(parser, path) : NULL;
		if (!location || tsdl_expect(lexer, ">"))
			return NULL;
	}
	if (tsdl_is(lexer, "{")) {
		type = build_pattern(lexer->builder, CTF_VARIANT);
		if (!type || read_members(parser, type) ||
		    (named && tsdl_name_type(parser, name.text, type)))
			return NULL;
	} else {
		type = tsdl_find_type(parser, name.text);
		type = type ? build_pattern_copy(lexer->builder, type) : NULL;
	}
	if (type && location)
		type->location = location;
	return type;
}

static struct ctf_type *read_enum(struct tsdl_parser *parser)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	struct type_name name;
	struct ctf_type *type;
	int named = read_tag(lexer, &name);

	if (named < 0)
		return NULL;
	if (tsdl_is(lexer, ":"))
		type = tsdl_advance(lexer) ? NULL : tsdl_type(parser);
	else if (tsdl_is(lexer, "{"))
		type = tsdl_find_type(parser, "int");
	else
		return tsdl_find_type(parser, name.text);
	type = type ? tsdl_enumerators(lexer, type) : NULL;
	return type && named && tsdl_name_type(parser, name.text, type) ? NULL : type;
}

static struct ctf_type *read_specifier(struct tsdl_parser *parser)
{
	static const struct {
		const char *keyword;
		struct ctf_type *(*scalar)(struct tsdl_lexer *lexer);
		struct ctf_type *(*compound)(struct tsdl_parser *parser);
	} kinds[] = {
		{ "integer", tsdl_integer },	   { "floating_point", tsdl_floating_point },
		{ "string", tsdl_string },	   { "struct", NULL, read_struct },
		{ "variant", NULL, read_variant }, { "enum", NULL, read_enum },
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		if (!tsdl_is(&parser->lexer, kinds[i].keyword))
			continue;
		if (kinds[i].compound)
			return kinds[i].compound(parser);
		return tsdl_advance(&parser->lexer) ? NULL : kinds[i].scalar(&parser->lexer);
	}
	return read_named_type(parser);
}

struct ctf_type *tsdl_type(struct tsdl_parser *parser)
{
	struct ctf_type *type;

	if (descend(parser) || tsdl_accept(&parser->lexer, "const") < 0)
		return NULL;
	type = read_specifier(parser);
	parser->depth--;
	return type && tsdl_accept(&parser->lexer, "const") >= 0 ? type : NULL;
}

static int read_typealias(struct tsdl_parser *parser)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	struct ctf_type *type = tsdl_advance(lexer) ? NULL : tsdl_type(parser);
	struct type_name name = { "" };

	type = type ? read_dimensions(parser, type) : NULL;
	if (!type || tsdl_expect(lexer, ":="))
		return -1;
	while (lexer->token == TSDL_WORD || tsdl_is(lexer, "*"))
		if (take_into_name(lexer, &name))
			return -1;
	if (!name.text[0])
		return tsdl_unexpected(lexer, "a name");
	return tsdl_name_type(parser, name.text, type) ? -1 : tsdl_expect(lexer, ";");
}

bool tsdl_at_declaration(const struct tsdl_parser *parser)
{
	return parser->lexer.token == TSDL_WORD &&
	       tsdl_listed(" typealias typedef struct variant enum ", parser->lexer.text.data);
}

int tsdl_declaration(struct tsdl_parser *parser, struct ctf_type *owner)
{
	struct tsdl_lexer *lexer = &parser->lexer;
	const char *media_type = lexer->media_type;
	struct ctf_type *type;
	int is_typedef, more;

	if (tsdl_is(lexer, "typealias"))
		return read_typealias(parser);
	is_typedef = tsdl_accept(lexer, "typedef");
	type = is_typedef < 0 ? NULL : tsdl_type(parser);
	if (!type)
		return -1;
	/* As in C's grammar, several named types may share one semicolon. */
	if (!is_typedef && !owner && tsdl_at_declaration(parser))
		return 0;
	for (more = is_typedef || (owner && !tsdl_is(lexer, ";")); more > 0;
	     more = tsdl_accept(lexer, ",")) {
		struct declarator declarator;

		if (read_declarator(parser, type, &declarator) ||
		    (is_typedef ? tsdl_name_type(parser, declarator.name, declarator.type)
				: add_member(parser, owner, declarator, media_type)))
			return -1;
	}
	return more ? -1 : tsdl_expect(lexer, ";");
}
