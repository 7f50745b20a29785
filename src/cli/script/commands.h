#pragma once

#include "cli/command.h"

#define SCRIPT_PROGRAM_NAME "dtrace"

extern const struct command script_command;
/* The same under dtrace's name, where -h is not help. */
extern const struct command dtrace_command;

/*
 * The kernel passes all that follows the interpreter on a `#!` line as one argument. If that is how
 * this program was started, makes it words again. The new arguments are never freed.
 */
int interpreter_split_line(int *argc, char ***argv, struct error *err);
