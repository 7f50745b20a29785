/* What `start`, `stop` and `destroy` share: they act on one session, on some or on all. */
#pragma once

#include "cli/command.h"

enum {
	TARGETS_ALL = 'a',
	TARGETS_GLOB = 'g',
};

#define TARGETS_USAGE "[OPTIONS] [SESSION | --all | --glob PATTERN]"

/* Rows for a command's table of options. */
/* clang-format off */
#define TARGETS_OPTIONS \
	{ TARGETS_ALL, "all", NULL, "Act on every session" }, \
	{ TARGETS_GLOB, "glob", NULL, "Act on the sessions whose names match PATTERN" }

#define TARGETS_NO_WAIT_OPTION \
	{ 'n', "no-wait", NULL, "Accepted for scripts: nothing is ever left to wait for" }
/* clang-format on */

/* Acts on each session that is meant, reporting each failure, and returns as a command does. */
int targets_run(const struct arguments *arguments, int (*act)(const char *name, struct error *err),
		struct error *err);
