/*
 * The shortcut for counting events. It takes the records that real tracers write by the million:
 * whole bytes, a clock in nanoseconds, and a header that one load brings in.
 */
#pragma once

#include "ctf/read/cursor.h"

/*
 * Steps over records and lists the wanted ones, stopping before any that is outside the span or
 * that the cursor has to read the long way. Returns how many it listed.
 */
size_t cursor_skim(struct cursor *cursor, struct ctf_span span, struct ctf_record *records,
		   size_t capacity);
