/* How far a program can count on what it names. */
#pragma once

#include <dtrace.h>

#include "dlang/program.h"

extern const dtrace_attribute_t stability_highest;

dtrace_attribute_t stability_of_description(const struct d_description *description);
dtrace_attribute_t stability_of_clause(const struct d_clause *clause);
dtrace_attribute_t stability_least(dtrace_attribute_t one, dtrace_attribute_t other);
