/* A clause between the checker and the emitter, and the memory that its steps are given. */
#pragma once

#include "dlang/steps.h"

/* What a clause's statements have done so far, for the rules on their order. */
enum d_deed {
	D_DID_RECORD = 1,
	D_DID_SPECULATE = 2,
	D_DID_COMMIT = 4
};

struct d_body {
	struct d_clause clause;
	struct d_position position;
	const struct d_step *predicate; /* or NULL */
	struct buffer actions;		/* struct d_action */
	struct list steps;		/* one for each action */
	const struct d_step *ending;	/* what submits the record; or NULL */

	unsigned deeds;
	const char *misplaced; /* an action or aggregating function within an expression; or NULL */
	struct buffer data;    /* struct d_datum, of the current action */
	const struct d_step *speculation, *exit_status; /* where they are kept; or NULL */
	uint32_t record_size;
	uint32_t work_kept; /* the part of the work area that outlasts a statement */
	uint32_t work_used, work_size;
};

/* Makes it the compiler's current one. */
struct d_body *d_body_start(struct d_compiler *compiler);
void d_body_destroy(void *body);

/* These return the address of new memory. */
const struct d_step *d_reserve_work(struct d_compiler *compiler, uint32_t size);
const struct d_step *d_reserve_local(struct d_compiler *compiler, uint32_t size);
const struct d_step *d_reserve_global(struct d_compiler *compiler, uint32_t size);
const struct d_step *d_reserve_constant(struct d_compiler *compiler, struct bytes content);
/* Fills in the datum's offset and alignment. */
const struct d_step *d_reserve_datum(struct d_compiler *compiler, struct d_datum *datum);

/* Adds the evaluation of `value` to `*setup`, and returns a step that gives it again. */
const struct d_step *d_keep(struct d_compiler *compiler, const struct d_step *value,
			    const struct d_step **setup);
