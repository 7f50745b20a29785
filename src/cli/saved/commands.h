#pragma once

#include "cli/command.h"
#include "cli/session/options.h"

enum {
	SAVED_ALL = 'a',
	SAVED_FORCE = 'f',
	SAVED_NO_TRIGGERS = OPTION_FIRST_OWN,
	SAVED_FIRST_OWN,
};

/* These two commands exit with LTTng's codes of errors. */
enum saved_status {
	SAVED_NO_SESSION = 23,
	SAVED_SESSION_EXISTS = 28,
	SAVED_FILE_EXISTS = 85,
	SAVED_CANNOT_WRITE = 86,
	SAVED_WRONG_FILE = 87,
	SAVED_NOT_FOUND = 89,
};

extern const struct command save_command, load_command;
