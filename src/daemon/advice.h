/* Warnings about filters, from the events that the daemon knows of. */
#pragma once

#include "daemon/commands.h"

/* Adds to the reply a warning for each struct event_rule whose filter none of them can pass. */
int advise_on_filters(struct call *call, const struct list *rules, struct error *err);
