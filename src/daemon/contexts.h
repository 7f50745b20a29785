#pragma once

#include "daemon/commands.h"

int contexts_add(struct call *call, struct error *err);
/* Refuses a counter that this machine's processor lacks, or that the daemon may not use. */
int contexts_check_machine(const struct list *contexts, struct error *err);
