/* Where a command is to look for traces. */
#pragma once

#include "base/list.h"
#include "cli/command.h"

struct places {
	struct list paths;
	char *active_session; /* the first that was named and is still recording, or NULL */
};

/* What the operands and --trace-path stand for; with neither, the current session's output. */
int places_find(const struct arguments *arguments, struct places *places, struct error *err);
void places_release(struct places *places);
