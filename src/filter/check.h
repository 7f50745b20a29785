/* Types are checked twice: after parsing, when a field may be anything, and for each class. */
#pragma once

#include "filter/tree.h"

enum value_type {
	TYPE_UNKNOWN,
	TYPE_INTEGER,
	TYPE_FLOAT32,
	TYPE_FLOAT64,
	TYPE_TEXT,
	TYPE_PATTERN,
	TYPE_ARRAY
};

struct typing {
	struct field_location *locations; /* of each path, for free(); NULL without a class */
	bool calls_helpers;		  /* some comparison is not of integers */
	uint32_t fault;			  /* the position of an error */
};

enum value_type type_of(const struct typing *typing, const struct node *node);
int check_types(const struct filter *filter, struct typing *typing, struct error *err);
/* Locates every path, then checks. On failure there is nothing to free. */
int check_class(const struct filter *filter, const struct sillage_class *class,
		struct typing *typing, struct error *err);

static inline bool type_is_text(enum value_type type)
{
	return type == TYPE_TEXT || type == TYPE_PATTERN;
}
