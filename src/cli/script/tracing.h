#pragma once

#include "cli/script/session.h"

/* Runs the programs that were enabled, to their end. Returns the exit status, or -1. */
int tracing_run(struct session *session);
