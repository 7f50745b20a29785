/* Counters as people read them, in LTTng's layout. */
#pragma once

#include <stdio.h>

#include "analysis/maps/query.h"
#include "base/units.h"

/* "-7025", "14,050" */
struct label format_counter(int64_t value);
const char *overflow_mark(bool has_overflow);

/* Prints the rows alone. */
int tables_print_rows(const struct map_table *table, FILE *stream, struct error *err);
/* Prints each table under its heading, on standard output. */
int tables_print(const char *session, const struct list *maps, const struct map_query *query,
		 struct error *err);
