#include "daemon/tracer/state_dump.h"

#include <stdlib.h>
#include <string.h>

#include "base/glob.h"

static bool has_ip(const struct channel *channel)
{
	const struct channel_context *context;

	list_for_each(context, &channel->contexts)
		if (!strcmp(context->name, "ip"))
			return true;
	return false;
}

const struct plan_question *state_dump_offer(const struct channel *channel,
					     const struct plan_question *question,
					     uint64_t *dump_id)
{
	const struct plan_question *whole = question->with_state;
	bool is_matched = false, is_useful = has_ip(channel);
	const struct event_rule *rule;

	for (uint32_t i = 0; i < whole->class_count; i++) {
		const struct sillage_class *class = whole->classes[i];
		bool is_state = class != question->classes[i];

		if (!is_state && !(class && glob_match("pthread:*", class->name)))
			continue;
		list_for_each(rule, &channel->rules) {
			if (!rule->enabled || !event_rule_matches(rule, class))
				continue;
			is_matched |= is_state;
			is_useful |= !is_state || strcmp(rule->pattern, "*") != 0;
		}
	}
	if (!is_matched || !is_useful)
		return question;
	while (!*dump_id)
		arc4random_buf(dump_id, sizeof(*dump_id));
	return whole;
}
