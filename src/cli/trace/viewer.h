/* LTTng's `view --viewer`: another program reads the traces. */
#pragma once

#include "cli/command.h"

/* Becomes `command`, split at blanks, with the folders as last arguments. Returns only to fail. */
int viewer_run(const char *command, const struct arguments *arguments, struct error *err);
