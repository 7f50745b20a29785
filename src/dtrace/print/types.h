#pragma once

#include "dtrace/handle.h"

/* As print() does: each member with its type and its name. */
void print_typed(dtrace_hdl_t *dtp, const struct d_type *type, struct bytes data);
