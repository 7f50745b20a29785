/* Where a command is to look for traces. */
#pragma once

#include "base/list.h"
#include "cli/command.h"

/* Adds the folders, to free(), that the operands and --trace-path stand for. */
int places_find(const struct arguments *arguments, struct list *paths, struct error *err);
