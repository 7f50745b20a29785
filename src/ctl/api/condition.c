#include "ctl/api/condition.h"

#include "ctl/api/event_rule.h"
#include "ctl/api/expression.h"
#include "ctl/api/values.h"

#define KIND(name) (1U << CONDITION_##name)
#define USAGE (KIND(BUFFER_USAGE_HIGH) | KIND(BUFFER_USAGE_LOW))
#define ROTATION (KIND(ROTATION_STARTS) | KIND(ROTATION_FINISHES))

static bool is(const struct lttng_condition *condition, unsigned int kinds)
{
	return condition && (kinds & 1U << condition->plain.kind);
}

static enum lttng_condition_status status(bool is_valid)
{
	return is_valid ? LTTNG_CONDITION_STATUS_OK : LTTNG_CONDITION_STATUS_INVALID;
}

/* Gives a value that may not have been set. */
#define GET(is_valid, is_set, out, value)                                \
	((is_valid) && (out) && !(is_set) ? LTTNG_CONDITION_STATUS_UNSET \
					  : status(give(is_valid, out, value)))

enum lttng_condition_type lttng_condition_get_type(const struct lttng_condition *condition)
{
	static const enum lttng_condition_type types[] = {
		[CONDITION_EVENT_RULE] = LTTNG_CONDITION_TYPE_EVENT_RULE_MATCHES,
		[CONDITION_BUFFER_USAGE_HIGH] = LTTNG_CONDITION_TYPE_BUFFER_USAGE_HIGH,
		[CONDITION_BUFFER_USAGE_LOW] = LTTNG_CONDITION_TYPE_BUFFER_USAGE_LOW,
		[CONDITION_CONSUMED_SIZE] = LTTNG_CONDITION_TYPE_SESSION_CONSUMED_SIZE,
		[CONDITION_ROTATION_STARTS] = LTTNG_CONDITION_TYPE_SESSION_ROTATION_ONGOING,
		[CONDITION_ROTATION_FINISHES] = LTTNG_CONDITION_TYPE_SESSION_ROTATION_COMPLETED,
	};

	return condition ? types[condition->plain.kind] : LTTNG_CONDITION_TYPE_UNKNOWN;
}

void lttng_condition_destroy(struct lttng_condition *condition)
{
	struct lttng_event_expr *capture;

	if (!condition || !api_let_go(&condition->extra_holders))
		return;
	list_for_each(capture, &condition->captures)
		lttng_event_expr_destroy(capture);
	list_release(&condition->captures, NULL);
	lttng_event_rule_destroy(condition->rule);
	schema_release(&condition_schema, &condition->plain);
	free(condition);
}

static enum lttng_condition_status set_name(char **kept, const char *name)
{
	if (!name || !*name || strlen(name) > LTTNG_NAME_MAX)
		return LTTNG_CONDITION_STATUS_INVALID;
	return api_keep_text(kept, name) ? LTTNG_CONDITION_STATUS_OK : LTTNG_CONDITION_STATUS_ERROR;
}

#define CREATE(prefix, name)                                                     \
	struct lttng_condition *lttng_condition_##prefix##_create(void)          \
	{                                                                        \
		return api_new(lttng_condition, .plain.kind = CONDITION_##name); \
	}

#define NAME_ACCESSORS(prefix, kinds, member)                                          \
	enum lttng_condition_status lttng_condition_##prefix##_set_##member##_name(    \
		struct lttng_condition *condition, const char *name)                   \
	{                                                                              \
		return is(condition, kinds) ? set_name(&condition->plain.member, name) \
					    : status(false);                           \
	}                                                                              \
	enum lttng_condition_status lttng_condition_##prefix##_get_##member##_name(    \
		const struct lttng_condition *condition, const char **name)            \
	{                                                                              \
		return GET(is(condition, kinds), condition->plain.member, name,        \
			   condition->plain.member);                                   \
	}

#define THRESHOLD_ACCESSORS(prefix, kinds)                                                        \
	enum lttng_condition_status lttng_condition_##prefix##_set_threshold(                     \
		struct lttng_condition *condition, uint64_t bytes)                                \
	{                                                                                         \
		return status(is(condition, kinds) && set_threshold(condition, false, 0, bytes)); \
	}                                                                                         \
	enum lttng_condition_status lttng_condition_##prefix##_get_threshold(                     \
		const struct lttng_condition *condition, uint64_t *bytes)                         \
	{                                                                                         \
		return GET(is(condition, kinds),                                                  \
			   condition->has_threshold && !condition->plain.has_ratio, bytes,        \
			   condition->plain.threshold_bytes);                                     \
	}

static bool set_threshold(struct lttng_condition *condition, bool is_ratio, double ratio,
			  uint64_t bytes)
{
	if (!(ratio >= 0 && ratio <= 1))
		return false;
	condition->has_threshold = true;
	condition->plain.has_ratio = is_ratio;
	condition->plain.threshold_ratio = ratio;
	condition->plain.threshold_bytes = bytes;
	return true;
}

CREATE(buffer_usage_high, BUFFER_USAGE_HIGH)
CREATE(buffer_usage_low, BUFFER_USAGE_LOW)
CREATE(session_consumed_size, CONSUMED_SIZE)
CREATE(session_rotation_ongoing, ROTATION_STARTS)
CREATE(session_rotation_completed, ROTATION_FINISHES)
NAME_ACCESSORS(buffer_usage, USAGE, session)
NAME_ACCESSORS(buffer_usage, USAGE, channel)
NAME_ACCESSORS(session_consumed_size, KIND(CONSUMED_SIZE), session)
NAME_ACCESSORS(session_rotation, ROTATION, session)
THRESHOLD_ACCESSORS(buffer_usage, USAGE)
THRESHOLD_ACCESSORS(session_consumed_size, KIND(CONSUMED_SIZE))

enum lttng_condition_status
lttng_condition_buffer_usage_set_threshold_ratio(struct lttng_condition *condition, double ratio)
{
	return status(is(condition, USAGE) && set_threshold(condition, true, ratio, 0));
}

enum lttng_condition_status
lttng_condition_buffer_usage_get_threshold_ratio(const struct lttng_condition *condition,
						 double *ratio)
{
	return GET(is(condition, USAGE), condition->plain.has_ratio, ratio,
		   condition->plain.threshold_ratio);
}

enum lttng_condition_status
lttng_condition_buffer_usage_set_domain_type(struct lttng_condition *condition,
					     enum lttng_domain_type domain)
{
	if (!is(condition, USAGE) || domain == LTTNG_DOMAIN_NONE)
		return LTTNG_CONDITION_STATUS_INVALID;
	condition->domain = domain;
	return LTTNG_CONDITION_STATUS_OK;
}

enum lttng_condition_status
lttng_condition_buffer_usage_get_domain_type(const struct lttng_condition *condition,
					     enum lttng_domain_type *domain)
{
	return GET(is(condition, USAGE), condition->domain, domain, condition->domain);
}

struct lttng_condition *lttng_condition_event_rule_matches_create(struct lttng_event_rule *rule)
{
	struct lttng_condition *condition =
		rule ? api_new(lttng_condition, .plain.kind = CONDITION_EVENT_RULE, .rule = rule)
		     : NULL;

	if (condition)
		api_hold(&rule->extra_holders);
	return condition;
}

enum lttng_condition_status
lttng_condition_event_rule_matches_get_rule(const struct lttng_condition *condition,
					    const struct lttng_event_rule **rule)
{
	return status(give(is(condition, KIND(EVENT_RULE)), rule, condition->rule));
}

enum lttng_condition_status
lttng_condition_event_rule_matches_append_capture_descriptor(struct lttng_condition *condition,
							     struct lttng_event_expr *expression)
{
	struct error err;

	if (!is(condition, KIND(EVENT_RULE)) || !expression)
		return LTTNG_CONDITION_STATUS_INVALID;
	if (condition->rule->kernel_location || condition->rule->user_location)
		return LTTNG_CONDITION_STATUS_UNSUPPORTED;
	return list_append(&condition->captures, expression, &err) ? LTTNG_CONDITION_STATUS_ERROR
								   : LTTNG_CONDITION_STATUS_OK;
}

enum lttng_condition_status lttng_condition_event_rule_matches_get_capture_descriptor_count(
	const struct lttng_condition *condition, unsigned int *count)
{
	return status(give(is(condition, KIND(EVENT_RULE)), count, condition->captures.count));
}

const struct lttng_event_expr *lttng_condition_event_rule_matches_get_capture_descriptor_at_index(
	const struct lttng_condition *condition, unsigned int index)
{
	return condition ? api_item(&condition->captures, index) : NULL;
}

static enum lttng_error_code import_captures(const struct list *captures, struct list *out)
{
	const struct lttng_event_expr *capture;
	struct buffer text = { 0 };
	struct error err;
	int result = 0;

	list_for_each(capture, captures) {
		buffer_truncate(&text, 0);
		api_write_expression(capture, &text);
		result = result ?: buffer_check(&text, &err) ?: schema_append_text(out, text.data ?: "", &err);
	}
	buffer_release(&text);
	return api_outcome(result, &err);
}

enum lttng_error_code api_import_condition(const struct lttng_condition *condition,
					   struct condition *out)
{
	enum lttng_error_code code = LTTNG_OK;
	struct error err;

	*out = condition->plain;
	out->session = out->channel = NULL;
	out->domain = api_domain(condition->domain);
	if (!api_keep_text(&out->session, condition->plain.session) ||
	    !api_keep_text(&out->channel, condition->plain.channel))
		return api_no_memory();
	if (is(condition, USAGE | KIND(CONSUMED_SIZE)) && !condition->has_threshold)
		return api_refuse(LTTNG_ERR_INVALID_TRIGGER, "the condition needs a threshold");
	if (is(condition, USAGE))
		code = condition->domain ? api_check_domain(condition->domain)
					 : api_refuse(LTTNG_ERR_INVALID_TRIGGER,
						      "the condition needs a domain");
	if (condition->rule)
		code = api_import_rule(condition->rule, &out->rule);
	if (code == LTTNG_OK)
		code = import_captures(&condition->captures, &out->captures);
	if (code != LTTNG_OK)
		return code;
	return api_outcome(condition_validate(out, &err), &err,
			   .invalid = LTTNG_ERR_INVALID_TRIGGER);
}

static bool export_parts(const struct condition *condition, struct lttng_condition *out)
{
	const char *text;
	struct error err;

	if (condition->rule)
		out->rule = api_export_rule(condition->rule);
	list_for_each(text, &condition->captures) {
		struct lttng_event_expr *capture = api_read_expression(text);

		if (!capture || list_append(&out->captures, capture, &err)) {
			lttng_event_expr_destroy(capture);
			return false;
		}
	}
	return (out->rule || condition->kind != CONDITION_EVENT_RULE) &&
	       set_threshold(out, condition->has_ratio, condition->threshold_ratio,
			     condition->threshold_bytes) &&
	       api_keep_text(&out->plain.session, condition->session) &&
	       api_keep_text(&out->plain.channel, condition->channel);
}

struct lttng_condition *api_export_condition(const struct condition *condition)
{
	struct lttng_condition *out =
		api_new(lttng_condition, .plain.kind = condition->kind,
			.domain = condition->domain == DOMAIN_KERNEL ? LTTNG_DOMAIN_KERNEL
								     : LTTNG_DOMAIN_UST);

	if (out && export_parts(condition, out))
		return out;
	lttng_condition_destroy(out);
	return NULL;
}
