#include "daemon/advice.h"

#include <stdlib.h>

#include "daemon/inventory.h"
#include "filter/rule.h"

static bool has_filter(const struct list *rules)
{
	const struct event_rule *rule;

	list_for_each(rule, rules)
		if (rule->filter && event_rule_domain(rule) == DOMAIN_USER)
			return true;
	return false;
}

static int append_all(struct list *to, const struct list *from, struct error *err)
{
	void *item;

	list_for_each(item, from)
		if (list_append(to, item, err))
			return -1;
	return 0;
}

/* Apps describe their events when they start, and bring them only when they ask for a plan. */
static int gather(const struct daemon_state *state, struct list *described, struct list *known,
		  struct error *err)
{
	int result;

	if (inventory_read_classes(state->folder, described, err) ||
	    append_all(known, described, err))
		return -1;
	tracer_lock(state->tracer);
	result = append_all(known, tracer_classes(state->tracer), err);
	tracer_unlock(state->tracer);
	return result;
}

int advise_on_filters(struct call *call, const struct list *rules, struct error *err)
{
	struct list described = { 0 }, known = { 0 };
	int result;

	if (!has_filter(rules))
		return 0;
	result = gather(call->state, &described, &known, err);
	for (size_t i = 0; !result && i < rules->count; i++)
		if (event_rule_domain(rules->items[i]) == DOMAIN_USER)
			result = rule_advise(rules->items[i], &known, &call->reply.warnings, err);
	list_release(&known, NULL);
	list_release(&described, free);
	return result;
}
