#pragma once

#include "daemon/commands.h"

int contexts_add(struct call *call, struct error *err);
/* Validates them, and refuses a counter that the processor lacks or the daemon may not use. */
int contexts_check(enum trace_domain domain, const struct list *contexts, struct error *err);
