#pragma once

#include "model/session.h"

/*
 * Gives a rule whose kind is a probe's the location that an option names. A file is looked for
 * from the working folder and then, if its name has no `/`, in $PATH.
 */
int location_read(const char *text, struct event_rule *rule, struct error *err);
