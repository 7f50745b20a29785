/* The typedefs and constants that every program has, unless it defines them itself. */
#pragma once

#include "dlang/state.h"

const struct d_type *d_predefined_type(struct d_compiler *compiler, const char *name);
bool d_predefined_constant(const char *name, int64_t *value);
