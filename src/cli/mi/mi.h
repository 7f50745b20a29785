/*
 * The machine interface: with `--mi`, all that a command writes to standard output is one document
 * in LTTng's form, which is whole even if the command fails. Errors and warnings stay as they are.
 */
#pragma once

#include "cli/command.h"
#include "ctl/markup/markup.h"

/* The <output> of the document that is being written, or NULL without `--mi`. */
extern struct markup *mi_output;

/* Before the command runs. `format` is the value of the option, or NULL. */
int mi_begin(const char *format, const struct command *command, struct error *err);
/* After it: takes what it returned, prints the document, and returns as a command does. */
int mi_finish(int status, struct error *err);
