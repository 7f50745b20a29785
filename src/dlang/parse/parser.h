/* Text to syntax. */
#pragma once

#include "dlang/parse/syntax.h"

/* Returns the clauses, inlines and translators, which are still to be checked. */
const struct d_node *d_parse(struct d_compiler *compiler, const struct d_source *source);
/* Declarations of our own. They are checked where they are used. */
void d_parse_library(struct d_compiler *compiler, const char *text);
/* Such as "struct task_struct *". */
const struct d_type *d_parse_type_text(struct d_compiler *compiler, const char *text);
