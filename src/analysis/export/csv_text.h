#pragma once

#include "base/buffer.h"

/* Appends a quoted cell that no spreadsheet takes for a formula. `cell` is scratch space. */
void csv_write_text(struct buffer *cell, struct buffer *out, const char *text);
