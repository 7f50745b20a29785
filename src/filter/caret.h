#pragma once

#include "base/error.h"

/*
 * Adds two lines to an error: `text`, or the part of it around `fault` if it is long, and a caret
 * under the character at `fault`. Nothing in the text can act on a terminal.
 */
void error_add_caret(struct error *err, const char *text, const char *fault);
