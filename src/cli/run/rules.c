#include "cli/run/rules.h"

#include <stdlib.h>

#include "base/glob.h"
#include "cli/session/options.h"
#include "event/class.h"
#include "filter/rule.h"
#include "model/validate.h"

#define OBJECT_EVENTS CLASS_DUMP_PREFIX "*," CLASS_LIB_PREFIX "*"

int rules_add(struct list *rules, const char *patterns, const char *filter, struct error *err)
{
	struct list split = { 0 };
	int result = names_split(patterns, &split, err);

	for (size_t i = 0; !result && i < split.count; i++) {
		const struct event_rule rule = { .pattern = split.items[i],
						 .filter = (char *)filter,
						 .enabled = true };

		if (event_rule_validate(&rule, err) || rule_check_filter(&rule, err) ||
		    !schema_append(&event_rule_schema, rules, &rule, err))
			result = -1;
	}
	list_release(&split, free);
	return result;
}

int rules_complete(struct list *rules, const char *filter, bool wants_threads, struct error *err)
{
	const struct event_rule *rule;

	if (!rules->count)
		return rules_add(rules, "*", filter, err);
	list_for_each(rule, rules)
		wants_threads &= !glob_match(THREAD_EVENTS, rule->pattern);
	return wants_threads ? rules_add(rules, THREAD_EVENTS, filter, err) : 0;
}

int rules_add_objects(struct list *rules, struct error *err)
{
	return rules_add(rules, OBJECT_EVENTS, NULL, err);
}

int rules_exclude_objects(struct list *rules, struct error *err)
{
	struct event_rule *rule;

	list_for_each(rule, rules)
		if (glob_has_wildcard(rule->pattern) &&
		    names_split(OBJECT_EVENTS, &rule->exclusions, err))
			return -1;
	return 0;
}
