/*
 * What commands say to the user, beside their results. Messages hold names and paths that users
 * chose, so control characters in them are shown, not obeyed.
 */
#pragma once

#include <stdbool.h>

#include "base/buffer.h"
#include "base/list.h"

/* Silences report_progress() and report_warning(). */
extern bool report_quiet;
/* Silences report_progress() alone. */
extern bool report_without_progress;
/* Silences report_error(). */
extern bool report_silent;
/* Lets report_detail() speak. */
extern bool report_verbose;

/* One line on standard output that confirms what was done. */
void report_progress(const char *format, ...) PRINTF_LIKE(1, 2);
/* On standard error; later lines of the text are aligned under the first. */
void report_warning(const char *format, ...) PRINTF_LIKE(1, 2);
/* A warning for each text of the list. */
void report_warnings(const struct list *texts);
void report_detail(const char *format, ...) PRINTF_LIKE(1, 2);
void report_error(const struct error *err);
/* Reports the error and returns `status`, for a failure that has an exit status of its own. */
int report_failure(const struct error *err, int status);

/* Appends text, with each control character other than a tab spelled as \xNN. */
void report_escape(struct buffer *out, struct bytes text);
