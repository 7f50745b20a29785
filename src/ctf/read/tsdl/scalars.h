/* The TSDL types that hold no other type. Each function starts after the type's keyword. */
#pragma once

#include "ctf/read/tsdl/lexer.h"

struct ctf_type *tsdl_integer(struct tsdl_lexer *lexer);
struct ctf_type *tsdl_floating_point(struct tsdl_lexer *lexer);
struct ctf_type *tsdl_string(struct tsdl_lexer *lexer);
/* Reads the labels in braces, and returns `container` with them. */
struct ctf_type *tsdl_enumerators(struct tsdl_lexer *lexer, const struct ctf_type *container);
