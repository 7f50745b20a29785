/* The tracing group, whose members may control root's daemon. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

#define TRACING_GROUP_DEFAULT "tracing"
#define NO_GROUP ((gid_t)-1)

/* Finds a group by its name or, failing that, takes a number; NO_GROUP on failure. */
gid_t tracing_group_find(const char *name, struct error *err);
