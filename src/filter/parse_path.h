#pragma once

#include "filter/filter.h"
#include "filter/lexer.h"

enum path_depth {
	PATH_TOP_LEVEL, /* no member of a structure */
	PATH_NESTED
};

/* Takes a path off the lexer. */
struct field_path *parse_path(struct lexer *lexer, enum filter_subject subject,
			      enum path_depth depth);
