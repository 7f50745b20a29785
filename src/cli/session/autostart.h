/* Starting a daemon for a command that needs one. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/* Under this name, the program is the `daemon` command. */
#define DAEMON_PROGRAM_NAME "lttng-sessiond"

/* From the general options. */
extern struct autostart_policy {
	bool is_forbidden;
	const char *program; /* NULL for this one */
} autostart_policy;

/* Succeeds once a daemon takes commands, whoever started it. */
int autostart_daemon(struct error *err);
