/* Integers, characters and strings, as C writes them. */
#pragma once

#include "dlang/parse/lexer.h"

/* Makes a token of an integer constant. Returns a tag if the text is not one, or NULL. */
const char *d_read_integer(struct d_compiler *compiler, const char *text, struct d_token *token);
/* Makes the lexer's token of the string or the character constant that it is at. */
void d_read_quoted(struct d_lexer *lexer);
