/* TSDL's C-like declarations: named types, structures, variants and arrays. */
#pragma once

#include "ctf/read/tsdl/names.h"

/* Reads a type and returns its pattern. */
struct ctf_type *tsdl_type(struct tsdl_parser *parser);
/* Whether the token at hand starts a statement that names a type. */
bool tsdl_at_declaration(const struct tsdl_parser *parser);
/* Reads a statement that names types, or gives members to `owner` if that is not NULL. */
int tsdl_declaration(struct tsdl_parser *parser, struct ctf_type *owner);
