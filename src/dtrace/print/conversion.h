#pragma once

#include "dlang/format.h"
#include "dtrace/print/value.h"

/* Prints one value into the handle's text. The conversion has no `*` left. */
void print_converted(dtrace_hdl_t *dtp, const struct d_conversion *conversion,
		     const struct value *value);
