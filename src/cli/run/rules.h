/* The events that `record` takes, as a list of struct event_rule. */
#pragma once

#include "base/glob.h"
#include "model/session.h"

#define THREAD_EVENTS "pthread:*"

static inline bool rule_is_for_threads(const struct event_rule *rule)
{
	return glob_match(THREAD_EVENTS, rule->pattern);
}

/* Checks the rule, and adds a copy that is enabled. */
int rules_append(struct list *rules, const struct event_rule *rule, struct error *err);
/* Adds a rule like `model` for each pattern of a list with commas. */
int rules_add(struct list *rules, const char *patterns, const struct event_rule *model,
	      struct error *err);
/* Takes every event if no pattern was given. With `wants_threads`, sees to those of threads. */
int rules_complete(struct list *rules, const struct event_rule *model, bool wants_threads,
		   struct error *err);
/* Adds the events that say what is loaded where, which no filter is to leave out. */
int rules_add_objects(struct list *rules, enum trace_domain domain, struct error *err);
/* Keeps those events out of the rules that have a `*`. */
int rules_exclude_objects(struct list *rules, struct error *err);
