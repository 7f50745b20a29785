#include "model/trigger.h"

#include "model/key_template.h"
#include "model/validate.h"

const char *const condition_names[] = {
	"event-rule-matches",
	"channel-buffer-usage-ge",
	"channel-buffer-usage-le",
	"session-consumed-size-ge",
	"session-rotation-starts",
	"session-rotation-finishes",
	NULL,
};
const char *const action_names[] = {
	"notify",	"incr-map-value", "start-session",
	"stop-session", "rotate-session", "snapshot-session",
	NULL,
};
const char *const rate_names[] = { "every", "once-after", NULL };

static const struct schema_field condition_fields[] = {
	SCHEMA_FIELD(condition, kind, SCHEMA_CHOICE, .choices = condition_names),
	SCHEMA_FIELD(condition, rule, SCHEMA_OBJECT, &event_rule_schema),
	SCHEMA_FIELD(condition, captures, SCHEMA_TEXT, .is_list = true),
	SCHEMA_FIELD(condition, session, SCHEMA_TEXT),
	SCHEMA_FIELD(condition, channel, SCHEMA_TEXT),
	SCHEMA_FIELD(condition, has_ratio, SCHEMA_BOOL),
	SCHEMA_FIELD(condition, threshold_ratio, SCHEMA_NUMBER),
	SCHEMA_FIELD(condition, threshold_bytes, SCHEMA_NUMBER),
	SCHEMA_FIELD(condition, domain, SCHEMA_CHOICE, .choices = domain_names),
};
const struct schema condition_schema = SCHEMA(condition);

static const struct schema_field rate_policy_fields[] = {
	SCHEMA_FIELD(rate_policy, kind, SCHEMA_CHOICE, .choices = rate_names),
	SCHEMA_FIELD(rate_policy, count, SCHEMA_NUMBER),
};
static const struct schema rate_policy_schema = SCHEMA(rate_policy);

static const struct schema_field action_stats_fields[] = {
	SCHEMA_FIELD(action_stats, requests, SCHEMA_NUMBER),
	SCHEMA_FIELD(action_stats, executions, SCHEMA_NUMBER),
	SCHEMA_FIELD(action_stats, failures, SCHEMA_NUMBER),
	SCHEMA_FIELD(action_stats, last_failure, SCHEMA_TEXT),
};
static const struct schema action_stats_schema = SCHEMA(action_stats);

static const struct schema_field action_fields[] = {
	SCHEMA_FIELD(action, kind, SCHEMA_CHOICE, .choices = action_names),
	SCHEMA_FIELD(action, rate, SCHEMA_INLINE, &rate_policy_schema),
	SCHEMA_FIELD(action, session, SCHEMA_TEXT),
	SCHEMA_FIELD(action, channel, SCHEMA_TEXT),
	SCHEMA_FIELD(action, key, SCHEMA_TEXT),
	SCHEMA_FIELD(action, snapshot_name, SCHEMA_TEXT),
	SCHEMA_FIELD(action, snapshot_path, SCHEMA_TEXT),
	SCHEMA_FIELD(action, snapshot_max_size, SCHEMA_NUMBER),
	SCHEMA_FIELD(action, stats, SCHEMA_INLINE, &action_stats_schema, .is_state = true),
	SCHEMA_FIELD(action, domain, SCHEMA_CHOICE, .choices = domain_names),
};
const struct schema action_schema = SCHEMA(action);

static const struct schema_field trigger_fields[] = {
	SCHEMA_FIELD(trigger, name, SCHEMA_TEXT),
	SCHEMA_FIELD(trigger, has_owner, SCHEMA_BOOL),
	SCHEMA_FIELD(trigger, owner, SCHEMA_NUMBER),
	SCHEMA_FIELD(trigger, condition, SCHEMA_INLINE, &condition_schema),
	SCHEMA_FIELD(trigger, actions, SCHEMA_OBJECT, &action_schema, .is_list = true),
	SCHEMA_FIELD(trigger, has_bare_action, SCHEMA_BOOL),
	SCHEMA_FIELD(trigger, discarded, SCHEMA_NUMBER, .is_state = true),
	SCHEMA_FIELD(trigger, skipped, SCHEMA_NUMBER, .is_state = true),
};
const struct schema trigger_schema = SCHEMA(trigger);

struct action *trigger_add_action(struct trigger *trigger, enum action_kind kind, struct error *err)
{
	const struct action defaults = { kind, { RATE_EVERY, 1 } };

	return schema_append(&action_schema, &trigger->actions, &defaults, err);
}

void trigger_free(struct trigger *trigger)
{
	schema_free(&trigger_schema, trigger);
}

bool trigger_only_counts(const struct trigger *trigger)
{
	const struct action *action;

	list_for_each(action, &trigger->actions)
		if (action->kind != ACTION_INCREMENT)
			return false;
	return true;
}

/* A member, with the kinds (as bits) that must have it and the others that may. */
struct part {
	const char *name;
	bool is_there;
	unsigned int required, optional;
};

#define KIND(kind) (1U << (kind))
#define BUFFER_USAGE (KIND(CONDITION_BUFFER_USAGE_HIGH) | KIND(CONDITION_BUFFER_USAGE_LOW))

static int check_parts(const struct part *parts, size_t count, unsigned int kind, const char *name,
		       struct error *err)
{
	for (const struct part *part = parts; part < parts + count; part++) {
		if (!part->is_there && (part->required & KIND(kind)))
			return error_set(err, EINVAL, "`%s` needs %s", name, part->name);
		if (part->is_there && !((part->required | part->optional) & KIND(kind)))
			return error_set(err, EINVAL, "`%s` cannot have %s", name, part->name);
	}
	return 0;
}

static int check_target(const char *session, const char *channel, struct error *err)
{
	if (session && session_name_validate(session, err))
		return -1;
	return channel ? text_validate("a channel name", channel, MAP_MAX_NAME, err) : 0;
}

int condition_validate(const struct condition *condition, struct error *err)
{
	const double ratio = condition->threshold_ratio;
	const struct part parts[] = {
		{ "an event rule", condition->rule, KIND(CONDITION_EVENT_RULE) },
		{ "captures", condition->captures.count, 0, KIND(CONDITION_EVENT_RULE) },
		{ "a session", condition->session, ~KIND(CONDITION_EVENT_RULE) },
		{ "a channel", condition->channel, BUFFER_USAGE },
		{ "a domain", condition->domain, 0, BUFFER_USAGE },
		{ "a threshold ratio", condition->has_ratio, 0, BUFFER_USAGE },
		{ "a threshold size", condition->threshold_bytes, 0,
		  BUFFER_USAGE | KIND(CONDITION_CONSUMED_SIZE) },
	};

	if (check_parts(parts, ARRAY_SIZE(parts), condition->kind, condition_names[condition->kind],
			err) ||
	    check_target(condition->session, condition->channel, err))
		return -1;
	if (condition->has_ratio && condition->threshold_bytes)
		return error_set(err, EINVAL, "a threshold is a ratio or a size, not both");
	if (!(ratio >= 0 && ratio <= 1))
		return error_set(err, ERANGE, "a threshold ratio is from 0 to 1, not %g", ratio);
	if (condition->captures.count > TRIGGER_MAX_CAPTURES)
		return error_set(err, E2BIG, "a trigger has at most %d captures",
				 TRIGGER_MAX_CAPTURES);
	return condition->rule ? event_rule_validate(condition->rule, err) : 0;
}

static int check_action(const struct action *action, const struct event_rule *rule,
			struct error *err)
{
	const struct part parts[] = {
		{ "a session", action->session, ~KIND(ACTION_NOTIFY) },
		{ "a map channel", action->channel, KIND(ACTION_INCREMENT) },
		{ "a domain", action->domain, 0, KIND(ACTION_INCREMENT) },
		{ "a key", action->key, KIND(ACTION_INCREMENT) },
		{ "a rate policy", action->rate.kind != RATE_EVERY || action->rate.count != 1, 0,
		  ~KIND(ACTION_INCREMENT) },
		{ "a snapshot output",
		  action->snapshot_name || action->snapshot_path || action->snapshot_max_size, 0,
		  KIND(ACTION_SNAPSHOT_SESSION) },
	};

	if (!action->rate.count)
		return error_set(err, ERANGE, "the count of a rate policy is at least 1");
	if (check_parts(parts, ARRAY_SIZE(parts), action->kind, action_names[action->kind], err) ||
	    check_target(action->session, action->channel, err))
		return -1;
	if (output_validate("the path of a snapshot", action->snapshot_path, err))
		return -1;
	if (action->kind == ACTION_INCREMENT && rule && event_rule_domain(rule) != action->domain)
		return error_set(err, EINVAL, "%s events can only be counted in a %s map channel",
				 domain_names[event_rule_domain(rule)],
				 domain_names[event_rule_domain(rule)]);
	return action->key ? key_template_validate(action->key, rule, err) : 0;
}

int trigger_validate(const struct trigger *trigger, struct error *err)
{
	const struct action *action;

	if ((trigger->name &&
	     text_validate("a trigger name", trigger->name, TRIGGER_MAX_NAME, err)) ||
	    condition_validate(&trigger->condition, err))
		return -1;
	if (!trigger->actions.count || trigger->actions.count > TRIGGER_MAX_ACTIONS)
		return error_set(err, EINVAL, "a trigger has from 1 to %d actions",
				 TRIGGER_MAX_ACTIONS);
	if (trigger->has_bare_action && trigger->actions.count > 1)
		return error_set(err, EINVAL, "several actions make a list");
	list_for_each(action, &trigger->actions)
		if (check_action(action, trigger->condition.rule, err))
			return -1;
	return 0;
}
