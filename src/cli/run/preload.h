/* The thread probes, for a command that is about to run. */
#pragma once

#include "base/error.h"

/* Puts them in our environment, and warns if `program` is of a kind that will not load them. */
int preload_thread_probes(const char *program, struct error *err);
