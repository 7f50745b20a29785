/* Syntax to steps: gives every expression its type, and refuses what D does not allow. */
#pragma once

#include "dlang/parse/syntax.h"

/* Appends the clauses of a list of nodes. */
void d_check_program(struct d_compiler *compiler, const struct d_node *nodes,
		     struct d_program *program);
/* Returns false, without failing for that, if it is not an integer constant. */
bool d_check_constant(struct d_compiler *compiler, const struct d_node *node, int64_t *value);
/* Whether it names one of D's own variables or functions. */
bool d_is_builtin(const char *name);
