/* The field classes of CTF 2. */
#pragma once

#include "ctf/read/json/property.h"

struct json_parser {
	struct ctf_builder *builder;
	struct table aliases; /* patterns by name */
};

/* The pattern for a property that holds a field class or the name of an alias. */
struct ctf_type *json_field_class(struct json_parser *parser, json_object *object,
				  const char *name);
