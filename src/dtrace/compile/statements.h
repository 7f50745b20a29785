/* A program's statements, as the API shows them. */
#pragma once

#include "dtrace/compile/program.h"
#include "dtrace/print/format.h"

struct statement {
	dtrace_stmtdesc_t desc; /* its address is the dtrd_uarg of the statement's records */
	struct format format;
};

/* Fills in the program's statements and its information. */
int statements_describe(dtrace_hdl_t *dtp, dtrace_prog_t *program);
/* One for each action, in order. */
struct statement *statements_of(dtrace_hdl_t *dtp, const struct d_clause *clause);
