#pragma once

#include "event/precheck.h"
#include "filter/check.h"

/* What can be said of a filter, typed for a class, with ranges of integer fields; if anything. */
struct precheck ranges_find(const struct filter *filter, const struct typing *typing);
