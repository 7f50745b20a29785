/* D's functions are rows of three tables: subroutines, actions and aggregating functions. */
#pragma once

#include "dlang/check/parts.h"

struct d_invocation {
	const struct d_callee *callee;
	struct d_values arguments; /* they agree with the signature */
	struct d_action *action;   /* to fill in, if this is an action or an aggregating function */
	struct d_aggregator aggregator; /* likewise, for the latter */
};

enum d_callee_flag {
	D_GIVES_NULL = 1, /* its string may be NULL */
	D_IS_DESTRUCTIVE = 2,
	D_RECORDS = 4 /* an action that leaves data */
};

struct d_callee {
	const char *name;
	/*
	 * A letter for each argument: `i` an integer, `a` an integer or a pointer, `p` a pointer,
	 * `s` a string, `*` anything. Those after `[` are optional, and `.`
	 * stands for any number more.
	 */
	const char *signature;
	struct d_value (*check)(struct d_compiler *compiler, struct d_invocation *call);
	const char *type; /* of a subroutine's result */
	uint32_t number;  /* a routine, a DTRACEACT_* or a d_function, as `check` takes it */
	uint32_t flags;
	uint64_t parameter; /* for `check`: often the value of an argument that is left out */
};

/* Each ends with a NULL name. */
extern const struct d_callee d_subroutines[], d_actions[], d_aggregating_functions[];

/* The step of an argument, or the number `absent` if it was left out. */
const struct d_step *d_argument_or(struct d_compiler *compiler, const struct d_invocation *call,
				   uint32_t at, uint64_t absent);

/* Adds a value to the record of the call's action, and returns what writes it there. */
const struct d_step *d_record(struct d_compiler *compiler, struct d_invocation *call,
			      struct d_value value);
/* A datum of no size. */
void d_record_nothing(struct d_compiler *compiler, struct d_invocation *call);
/* An argument that must be an aggregation, as its id. */
struct d_value d_aggregation_id(struct d_compiler *compiler, const struct d_invocation *call,
				uint32_t at, const char *tag);

/* printing.c */
struct d_value d_check_printf(struct d_compiler *compiler, struct d_invocation *call);
struct d_value d_check_printa(struct d_compiler *compiler, struct d_invocation *call);

/* aggregations.c: `keys` is a list of nodes, and `call` has been checked by its function. */
const struct d_step *d_aggregate(struct d_compiler *compiler, const char *name,
				 const struct d_node *keys, const struct d_invocation *call,
				 struct d_value weight);
