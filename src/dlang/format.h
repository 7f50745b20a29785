/* The format of a printf(), printa(), system() or freopen(), taken apart. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"

/* What a conversion can print. */
enum d_format_operand {
	D_FORMAT_NOTHING,  /* %%, or the text after the last conversion */
	D_FORMAT_INTEGER,  /* %d, %i, %c, %Y, %T */
	D_FORMAT_UNSIGNED, /* %o, %u, %x, %X: integers, and pointers too */
	D_FORMAT_FLOAT,	   /* %e, %f, %g and their capitals */
	D_FORMAT_POINTER,  /* %p: pointers and integers */
	D_FORMAT_STRING,   /* %s, %S */
	D_FORMAT_SYMBOL,   /* %a: a pointer, an integer, sym() or mod() */
	D_FORMAT_USYMBOL,  /* %A: a pointer, an integer, usym(), umod() or uaddr() */
	D_FORMAT_STACK	   /* %k */
};

struct d_conversion {
	const char *prefix; /* the text before it */
	char letter;	    /* or 0, after the last */
	char length[3];	    /* "ll", "h" and so on */
	char flags[8];	    /* of "#0-+' ", each once */
	enum d_format_operand operand;
	int32_t width, precision;			 /* -1 if not given */
	bool has_width_argument, has_precision_argument; /* a `*` */
	bool is_aggregation;				 /* an `@` */
};

struct d_format {
	const char *text;
	const struct d_conversion *conversions;
	uint32_t conversion_count;
};

/* The error's code is EINVAL if the format is malformed. */
const struct d_format *d_format_parse(const char *text, struct arena *arena, struct error *err);
