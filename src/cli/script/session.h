/*
 * One run of `sillage script`. It knows libdtrace by its public header alone, and speaks as
 * dtrace(1) does, since scripts and tools read those messages.
 */
#pragma once

#include <dtrace.h>

#include "base/list.h"
#include "cli/command.h"

/* dtrace(1)'s. */
#define STATUS_USAGE 2

/* What one -n, -s or their like gave. */
struct program {
	dtrace_prog_t *compiled;
	const char *kind; /* "script" or "description" */
	const char *name;
	int name_length;
};

struct session {
	dtrace_hdl_t *dtp;
	const struct arguments *arguments;
	FILE *out;
	struct program *programs;
	size_t program_count;
	struct list processes; /* struct ps_prochandle */
};

static inline bool session_has(const struct session *session, int option)
{
	return arguments_find(session->arguments, option);
}

/* Whether a D option is on. */
bool session_option(const struct session *session, const char *name);

/* A line on standard error, after the program's name. */
void say(const char *format, ...) PRINTF_LIKE(1, 2);
/* The same, followed by the library's error. Worth -1. */
int session_fail(const struct session *session, const char *format, ...) PRINTF_LIKE(2, 3);
/* The same as say(), unless `quiet` is on. */
#define session_notice(session, ...) (session_option(session, "quiet") ? (void)0 : say(__VA_ARGS__))
void session_say_warnings(const struct session *session);
