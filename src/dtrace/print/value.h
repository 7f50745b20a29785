/* One recorded value, and how it is printed when no format says. */
#pragma once

#include "dtrace/handle.h"

struct value {
	uint16_t kind;		   /* DTRACEACT_* */
	uint64_t argument;	   /* as dtrd_arg */
	const struct d_type *type; /* NULL if only its size is known */
	struct bytes bytes;
};

/* `origin` may be NULL. */
struct value value_in_record(const dtrace_recdesc_t *record, const struct d_datum *origin,
			     const char *data);

bool value_is_integer(const struct value *value);
bool value_is_signed(const struct value *value);
/* Of its first 8 bytes at most. Only a signed type's sign is extended. */
int64_t value_signed(const struct value *value);
uint64_t value_unsigned(const struct value *value);
/* 0 past its end. */
uint64_t value_word(const struct value *value, size_t index);
long double value_float(const struct value *value);

/* As trace() does. */
void print_traced(dtrace_hdl_t *dtp, const struct value *value);
/* In a column, which is `narrow` beside a histogram. */
void print_key(dtrace_hdl_t *dtp, const struct value *value, bool narrow);
int narrow_key_width(const struct value *value);
/* In hexadecimal, as tracemem() does. */
void print_dump(struct buffer *out, struct bytes memory);
/* With C's escapes, up to a NUL. */
void print_escaped(struct buffer *out, struct bytes text);
