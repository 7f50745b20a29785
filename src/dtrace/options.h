/* What dtrace_setopt(), `#pragma D option` and setopt() have set. */
#pragma once

#include <dtrace.h>
#include <stdbool.h>

#include "base/list.h"

/* After DTRACEOPT_*. */
enum {
	OPTION_AGGPERCPU = DTRACEOPT_MAX,
	OPTION_DROPTAGS,
	OPTION_ENCODING,
	OPTION_ENGINE,
	OPTION_EVALTIME,
	OPTION_MAXFRAMES,
	OPTION_QUIETRESIZE,
	OPTION_SCRATCHSIZE,
	OPTION_STDC,
	OPTION_COUNT
};

enum engine_choice {
	ENGINE_AUTO,
	ENGINE_USER,
	ENGINE_KERNEL
};

enum encoding {
	ENCODING_ASCII,
	ENCODING_UTF8
};

enum dialect {
	DIALECT_ANSI,
	DIALECT_CONFORMING,
	DIALECT_TRANSITION,
	DIALECT_TRADITIONAL
};

struct options {
	dtrace_optval_t values[OPTION_COUNT]; /* DTRACEOPT_UNSET until they are set */
	uint_t compile_flags;		      /* DTRACE_C_*, for every text */
	char *cpp_path;			      /* or NULL */
	struct list cpp_arguments;
};

void options_init(dtrace_hdl_t *dtp);
void options_release(struct options *options);
/* Gives those that are unset the values that are in effect once the engine has started. */
void options_settle(dtrace_hdl_t *dtp);

static inline bool option_is_set(const struct options *options, int option)
{
	return options->values[option] != DTRACEOPT_UNSET;
}

static inline dtrace_optval_t option_or(const struct options *options, int option,
					dtrace_optval_t otherwise)
{
	return option_is_set(options, option) ? options->values[option] : otherwise;
}
