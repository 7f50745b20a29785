/* Compiling for a handle. */
#pragma once

#include "dtrace/handle.h"

struct dtrace_prog {
	const struct d_program *compiled;
	struct statement *statements; /* clause by clause, then description by description */
	size_t statement_count;
	dtrace_proginfo_t info;
	bool is_to_run;
};

int program_prepare_compiler(dtrace_hdl_t *dtp);
/* Gives the clauses their code, and the handle its image. */
int program_link(dtrace_hdl_t *dtp);
