/* What commands say to the user, beside their results. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* Silences report_progress() and report_warning(). */
extern bool report_quiet;

/* One line on standard output that confirms what was done. */
void report_progress(const char *format, ...) PRINTF_LIKE(1, 2);
/* On standard error; later lines of the text are aligned under the first. */
void report_warning(const char *format, ...) PRINTF_LIKE(1, 2);
void report_error(const struct error *err);
