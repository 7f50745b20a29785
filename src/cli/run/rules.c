#include "cli/run/rules.h"

#include <stdlib.h>

#include "cli/session/options.h"
#include "event/class.h"
#include "filter/rule.h"
#include "model/validate.h"

#define OBJECT_EVENTS CLASS_DUMP_PREFIX "*," CLASS_LIB_PREFIX "*"

int rules_append(struct list *rules, const struct event_rule *rule, struct error *err)
{
	struct event_rule enabled = *rule;

	enabled.enabled = true;
	if (event_rule_validate(rule, err) || rule_check_filter(rule, err))
		return -1;
	list_for_each(rule, rules)
		if (schema_equal(&event_rule_schema, rule, &enabled))
			return 0;
	return schema_append(&event_rule_schema, rules, &enabled, err) ? 0 : -1;
}

int rules_add(struct list *rules, const char *patterns, const struct event_rule *model,
	      struct error *err)
{
	struct event_rule rule = *model;
	struct list split = { 0 };
	int result = names_split(patterns, &split, err);

	for (size_t i = 0; !result && i < split.count; i++) {
		rule.pattern = split.items[i];
		result = rules_append(rules, &rule, err);
	}
	list_release(&split, free);
	return result;
}

int rules_complete(struct list *rules, const struct event_rule *model, bool wants_threads,
		   struct error *err)
{
	const struct event_rule *rule;

	if (!rules->count)
		return rules_add(rules, "*", model, err);
	list_for_each(rule, rules)
		wants_threads &= !rule_is_for_threads(rule);
	return wants_threads ? rules_add(rules, THREAD_EVENTS, model, err) : 0;
}

int rules_add_objects(struct list *rules, enum trace_domain domain, struct error *err)
{
	if (domain == DOMAIN_KERNEL)
		return rules_add(rules, CLASS_DUMP_PREFIX "*",
				 &(struct event_rule){ .kind = RULE_KERNEL_TRACEPOINT }, err);
	return rules_add(rules, OBJECT_EVENTS, &(struct event_rule){ 0 }, err);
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
