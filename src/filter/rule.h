/* The expressions that rules and conditions hold as text. */
#pragma once

#include "model/trigger.h"

/* These check their syntax, with the errors of filter_parse(). Captures become canonical. */
int rule_check_filter(const struct event_rule *rule, struct error *err);
int condition_check_expressions(struct condition *condition, struct error *err);

/*
 * Appends a text to `warnings` if the rule matches some of the classes (struct sillage_class) but
 * its filter can be true for none of them, as when it names a field that they lack. For a rule of
 * the kernel domain, the classes are those that it matches.
 */
int rule_advise(const struct event_rule *rule, const struct list *classes, struct list *warnings,
		struct error *err);
