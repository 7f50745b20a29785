/* `record --count`: a map channel in place of the trace, with a key for each event's name. */
#pragma once

#include "cli/run/recorder.h"

/* For struct event_rule of one domain, if any: adds a map channel, and a trigger for each. */
int count_configure(struct recorder *recorder, const struct list *rules, struct error *err);
/* Prints the table on standard error, unless it is empty, and sets `counted`. */
int count_print(struct recorder *recorder, struct error *err);
