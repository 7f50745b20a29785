/* $1, $$1, $pid, $target and the like. */
#pragma once

#include "dlang/parse/lexer.h"

/* Makes the lexer's token of a macro. `name` is what follows the dollars. */
void d_macro_token(struct d_lexer *lexer, const char *name, bool is_string);
/* For a probe description. */
const char *d_macros_replace(struct d_lexer *lexer, const char *text);
/* At the end of the text: every argument must have been used. */
void d_macros_finish(struct d_lexer *lexer);
