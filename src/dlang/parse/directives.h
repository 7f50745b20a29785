/* The lines that start with #, where the preprocessor has left them or has not run. */
#pragma once

#include "dlang/parse/lexer.h"

/* `line` is what follows the #. */
void d_directive(struct d_lexer *lexer, struct bytes line);
