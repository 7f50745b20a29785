#pragma once

#include "daemon/commands.h"

/* The handler that adds whole sessions and their triggers, all of them or none. */
int loading_run(struct call *call, struct error *err);
