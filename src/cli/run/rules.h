/* The events that `record` takes, as a list of struct event_rule. */
#pragma once

#include "model/session.h"

#define THREAD_EVENTS "pthread:*"

/* Adds a rule for each pattern of a list with commas. `filter` may be NULL. */
int rules_add(struct list *rules, const char *patterns, const char *filter, struct error *err);
/* Takes every event if no pattern was given. With `wants_threads`, sees to those of threads. */
int rules_complete(struct list *rules, const char *filter, bool wants_threads, struct error *err);
/* Adds the events that say what is loaded where, which no filter is to leave out. */
int rules_add_objects(struct list *rules, struct error *err);
/* Keeps those events out of the rules that have a `*`. */
int rules_exclude_objects(struct list *rules, struct error *err);
