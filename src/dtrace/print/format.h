/* Printing by a format. */
#pragma once

#include "dlang/format.h"
#include "dtrace/print/value.h"

/* What the API passes about as `void *`. */
struct format {
	const struct d_format *parsed; /* NULL for a printa() that has none */
	const struct d_action *action; /* NULL if the consumer made it */
};

/* The values that conversions take, one after the other. */
struct arguments {
	const dtrace_recdesc_t *records;
	const struct d_datum *origins; /* one for each record; or NULL */
	size_t count;
	struct bytes data;
	size_t used;
};

/* Prints into the handle's text, and returns how many records that took. */
int format_print(dtrace_hdl_t *dtp, const struct format *format, struct arguments *arguments);
/* One key: `rows` are its data in each of the aggregations. Flushes piece by piece. */
int format_print_row(dtrace_hdl_t *dtp, FILE *out, const struct format *format,
		     const dtrace_aggdata_t *key, const dtrace_aggdata_t **rows, int count);
