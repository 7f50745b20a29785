/* What a name means at a point of TSDL text: inner braces hide the names of outer ones. */
#pragma once

#include "ctf/read/tsdl/lexer.h"

/* The types and fields that one pair of braces, or the file, has named so far. */
struct tsdl_names {
	struct table types;  /* "uint8_t", "unsigned long", "struct header" */
	struct table fields; /* each gives the structure that has it */
	struct tsdl_names *outer;
};

struct tsdl_parser {
	struct tsdl_lexer lexer;
	struct tsdl_names *names;
	unsigned depth;
	uint32_t struct_count;
};

void tsdl_enter(struct tsdl_parser *parser, struct tsdl_names *names);
void tsdl_leave(struct tsdl_parser *parser);

int tsdl_name_type(struct tsdl_parser *parser, const char *name, struct ctf_type *type);
struct ctf_type *tsdl_find_type(struct tsdl_parser *parser, const char *name);

int tsdl_name_field(struct tsdl_parser *parser, const char *name, struct ctf_type *owner);
/* The `serial` of the innermost open structure that has the field so far, or 0. */
uint32_t tsdl_home_of(const struct tsdl_parser *parser, const char *field);
