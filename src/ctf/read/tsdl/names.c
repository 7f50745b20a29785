#include "ctf/read/tsdl/names.h"

#include "base/text.h"

void tsdl_enter(struct tsdl_parser *parser, struct tsdl_names *names)
{
	*names = (struct tsdl_names){ .outer = parser->names };
	parser->names = names;
}

void tsdl_leave(struct tsdl_parser *parser)
{
	table_release(&parser->names->types, NULL);
	table_release(&parser->names->fields, NULL);
	parser->names = parser->names->outer;
}

struct ctf_type *tsdl_find_type(struct tsdl_parser *parser, const char *name)
{
	for (const struct tsdl_names *names = parser->names; names; names = names->outer) {
		struct ctf_type *type = table_find(&names->types, text_bytes(name));

		if (type)
			return type;
	}
	return build_fail_null(parser->lexer.builder, "unknown type `%s`", name);
}

int tsdl_name_type(struct tsdl_parser *parser, const char *name, struct ctf_type *type)
{
	struct ctf_builder *builder = parser->lexer.builder;

	if (table_find(&parser->names->types, text_bytes(name)))
		return build_fail(builder, "the type `%s` is declared twice", name);
	return table_add(&parser->names->types, text_bytes(name), type, builder->err);
}

/* A name that comes twice is refused later, when the structure is linked. */
int tsdl_name_field(struct tsdl_parser *parser, const char *name, struct ctf_type *owner)
{
	struct table *fields = &parser->names->fields;

	if (owner->kind != CTF_STRUCT || table_find(fields, text_bytes(name)))
		return 0;
	return table_add(fields, text_bytes(name), owner, parser->lexer.builder->err);
}

uint32_t tsdl_home_of(const struct tsdl_parser *parser, const char *field)
{
	for (const struct tsdl_names *names = parser->names; names; names = names->outer) {
		const struct ctf_type *owner = table_find(&names->fields, text_bytes(field));

		if (owner)
			return owner->serial;
	}
	return 0;
}
