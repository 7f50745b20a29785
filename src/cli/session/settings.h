/* Settings of a session and of its channels that both `record` and the session commands take. */
#pragma once

#include "cli/command.h"
#include "model/session.h"

enum {
	OPTION_TRACE_FORMAT = 'F',
	OPTION_CLOCK = 4 * OPTION_LONG_ONLY, /* clear of any command's own */
	OPTION_SUBBUF_SIZE,
	OPTION_NUM_SUBBUF,
};

/* Rows for a command's table of options. */
/* clang-format off */
#define TRACE_OPTIONS \
	{ OPTION_TRACE_FORMAT, "trace-format", "FORMAT", "`ctf-1.8` (the default) or `ctf-2`" }, \
	{ OPTION_CLOCK, "clock", "CLOCK", "`auto`, or `monotonic` for a strict order across CPUs" }

#define BUFFER_SIZE_OPTIONS(size) \
	{ OPTION_SUBBUF_SIZE, "subbuf-size", "SIZE", "Size of a sub-buffer (default " size ")" }, \
	{ OPTION_NUM_SUBBUF, "num-subbuf", "COUNT", "Sub-buffers for each CPU (default 4)" }
/* clang-format on */

int settings_read_trace(const struct arguments *arguments, struct session *session,
			struct error *err);
/* Rounds what is given up to a power of two, with a warning. */
int settings_read_buffer_size(const struct arguments *arguments, struct channel *channel,
			      struct error *err);
/* Appends the contexts of a comma-separated list of types, for `events`, or all if it is NULL. */
int settings_add_contexts(enum trace_domain domain, struct list *contexts, const char *types,
			  const char *events, struct error *err);
