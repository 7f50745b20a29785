/* Manual pages, made from the descriptions of the commands. */
#pragma once

#include "cli/command.h"

/* Writes sillage.1, and sillage-NAME.1 for each command. */
int manual_write_all(const char *folder, struct error *err);
/* Becomes `man` on the page of a command, or of `general_command`. Returns only to fail. */
int manual_show(const struct command *command, struct error *err);
