/* Text in UTF-16 and UTF-32. */
#pragma once

#include <sys/types.h>

#include "base/buffer.h"
#include "ctf/read/type.h"

/* The bytes before the first NUL code unit; all the whole units if there is none. */
size_t wide_length(const struct ctf_type *type, struct bytes text);
/* Writes at most 2 * text.size bytes of UTF-8 and returns how many, or -1. */
ssize_t wide_to_utf8(const struct ctf_type *type, struct bytes text, char *out);
