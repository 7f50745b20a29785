/* File name extensions, from the system's list of media types. */
#pragma once

#include "base/table.h"

/* All zeros is a list that is yet to be read. */
struct media_types {
	struct buffer text;
	struct table extensions;
};

/* Without the dot, and `bin` for a type that is not listed. NULL if the list cannot be read. */
const char *media_extension(struct media_types *types, const char *media_type, struct error *err);
void media_types_release(struct media_types *types);
