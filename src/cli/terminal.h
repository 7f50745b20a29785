/* What a listing must know of where it is shown. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/buffer.h"

/* Whether lines and marks may be drawn with more than ASCII. */
bool terminal_has_symbols(void);
/* SIZE_MAX if the stream is not a terminal. */
size_t terminal_columns(FILE *stream);
/* How many bytes of the text fit in `*columns`, which is left with those that remain. */
size_t terminal_fit(struct bytes text, size_t *columns);
