/* What a path of the filter language, such as `msg.user[1].id` or `$ctx.vpid`, is in an event. */
#pragma once

#include "ctf/read/reader.h"

struct operand {
	struct ctf_place place; /* the top-level field; its type is NULL if the class has none */
	const char *rest;	/* of the path, after that field's name */
};

enum operand_sort {
	OPERAND_MISSING, /* or a structure, with which a filter can do nothing */
	OPERAND_INTEGER,
	OPERAND_REAL,
	OPERAND_TEXT,
	OPERAND_ARRAY,
	OPERAND_PAST_END, /* the last index of the path is past the end of a sequence */
};

/* The path is in canonical form, and must outlive the result. */
struct operand operand_find(const struct ctf_event_class *class, const char *path);
/* A variant stands for its selected option, and an optional for its content. */
enum operand_sort operand_fetch(const struct operand *operand, const struct ctf_event *event,
				struct ctf_value *value);
