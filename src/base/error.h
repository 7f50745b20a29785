/*
 * A function that can fail takes a `struct error *` last, fills it, and returns -1 or NULL.
 * Callers add what they were doing with error_prefix(); the command line prints it once.
 * Messages start in lower case and have no final stop; a second line gives the way out.
 */
#pragma once

#include <errno.h>

#include "base/macros.h"

struct error {
	int code; /* the nearest errno value, for callers that branch on the cause */
	char message[1024];
};

void error_format(struct error *err, int code, const char *format, ...) PRINTF_LIKE(3, 4);
void error_format_errno(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);
void error_format_prefix(struct error *err, const char *format, ...) PRINTF_LIKE(2, 3);

static inline int error_result(void)
{
	return -1;
}

/* Each of these is worth -1, so that it can be returned. */
#define error_set(err, code, ...) (error_format(err, code, __VA_ARGS__), error_result())
#define error_no_memory(err) error_set(err, ENOMEM, "out of memory")
/* The message, a colon, and the text of errno. */
#define error_errno(err, ...) (error_format_errno(err, __VA_ARGS__), error_result())
/* The message, a colon, and what the error said before. */
#define error_prefix(err, ...) (error_format_prefix(err, __VA_ARGS__), error_result())
