/* TSDL's C-like declarations: named types, structures, variants and arrays. */
#pragma once

#include "ctf/read/tsdl/lexer.h"

/* The types that one pair of braces, or the file, has named so far. */
struct tsdl_names {
	struct table types; /* "uint8_t", "unsigned long", "struct header" */
	struct tsdl_names *outer;
};

struct tsdl_parser {
	struct tsdl_lexer lexer;
	struct tsdl_names *names;
	unsigned depth;
};

void tsdl_enter(struct tsdl_parser *parser, struct tsdl_names *names);
void tsdl_leave(struct tsdl_parser *parser);

/* Reads a type and returns its pattern. */
struct ctf_type *tsdl_type(struct tsdl_parser *parser);
/* Whether the token at hand starts a statement that names a type. */
bool tsdl_at_declaration(const struct tsdl_parser *parser);
/* Reads a statement that names types, or gives members to `owner` if that is not NULL. */
int tsdl_declaration(struct tsdl_parser *parser, struct ctf_type *owner);
