/*
 * Compiled D, as plain data that belongs to its compiler.
 *
 *   program ── clauses ── descriptions, inputs, code
 *                 └────── actions ── data, which make up the clause's record
 */
#pragma once

#include "base/list.h"
#include "bpf/program.h"
#include "dlang/probe.h"
#include "dlang/type.h"
#include "druntime/abi.h"

/* The `argument` of a DTRACEACT_LIBACT, and its data. */
enum d_library_action {
	D_ACTION_CLEAR = 20,	   /* the aggregation */
	D_ACTION_NORMALIZE = 21,   /* the aggregation, the factor */
	D_ACTION_DENORMALIZE = 22, /* the aggregation */
	D_ACTION_TRUNC = 23,	   /* the aggregation, how many to keep */
	D_ACTION_FTRUNCATE = 24,   /* one datum of no size */
	D_ACTION_SETOPT = 28	   /* the name; the value, which has no size if there is none */
};

/*
 * One value in a record or a key, as DTrace lays it out. An aggregation is given by its 64-bit id.
 * The bytes after a string's NUL are arbitrary.
 */
struct d_datum {
	uint16_t action; /* DTRACEACT_*: its action's, or in printf() and keys that of a stack or
			    symbol */
	uint16_t alignment;
	uint32_t offset; /* in the record, header included; in a key, if it is not a string */
	uint32_t size;
	uint64_t argument; /* as dtrd_arg */
	const struct d_type *type;
};

struct d_aggregation {
	uint32_t id;	  /* from 1 */
	const char *name; /* without the @ */
	struct d_aggregator aggregator;
	const struct d_datum *keys;
	uint32_t key_count;
};

/* A statement. One that records nothing is a DTRACEACT_DIFEXPR, or its own kind, with no data. */
struct d_action {
	uint16_t kind;		       /* DTRACEACT_*, or DTRACEAGG_* */
	const struct d_format *format; /* of printf(), printa(), system() or freopen(); or NULL */
	const struct d_datum *data;    /* a format with no arguments has one datum of no size */
	uint32_t datum_count;
	const struct d_aggregation *aggregation; /* that it adds to, or NULL */
	bool prints_type;			 /* it is print() */
	uint32_t line;
};

/* What must be put in the frame, from the probe's fields, before a clause runs. */
struct d_input {
	const char *name; /* of the field; or NULL, and `field` is its number */
	uint32_t field;
	/*
	 * A text is copied, cut to the size of strings. Anything else is a word: an integer,
	 * extended and in this processor's byte order; a float's bits; or the address of the data.
	 * If the probe has no such field, the frame's zeros stay.
	 */
	bool is_text;
	uint32_t offset; /* in the frame, where no other input is */
};

struct d_clause {
	uint32_t index; /* among all of the compiler's */
	uint32_t line;
	const struct d_description *descriptions;
	uint32_t description_count;
	const struct d_action *actions; /* none is the default action */
	uint32_t action_count;
	uint32_t record_size; /* 0 if it records nothing; the default action records a header */
	struct list inputs;   /* struct d_input; clauses share those that are the same */
	bool is_destructive;
	bool needs_kernel;		 /* it reads the kernel's memory, or its stack */
	const struct ebpf_program *code; /* after d_link(); its helpers are enum d_routine */
};

/* What one text gave. */
struct d_program {
	struct list clauses;
};
