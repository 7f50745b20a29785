/* The last step of a parse: ties each sequence, variant and optional to the field it depends on. */
#pragma once

#include "ctf/read/build.h"

int ctf_link(struct ctf_builder *builder);

/* The key under which the decoder keeps the value of a field, or the value that it depends on. */
static inline int ctf_source_key(const struct ctf_type *type)
{
	while (type->source)
		type = type->source;
	return type->key;
}
