#include "ctl/api/notification.h"

#include "ctl/api/field_value.h"
#include "ctl/api/location.h"
#include "ctl/api/trigger.h"
#include "ctl/api/values.h"

#define IS(evaluation, name) ((evaluation) && (evaluation)->type == LTTNG_CONDITION_TYPE_##name)
#define IS_USAGE(evaluation) (IS(evaluation, BUFFER_USAGE_HIGH) || IS(evaluation, BUFFER_USAGE_LOW))

struct lttng_evaluation {
	enum lttng_condition_type type;
	struct evaluation plain;
	struct lttng_event_field_value captures;
	struct lttng_trace_archive_location location;
};

struct lttng_notification {
	struct lttng_trigger *trigger;
	struct lttng_evaluation evaluation;
};

struct lttng_notification *api_export_notification(struct notification *notification)
{
	struct lttng_notification *out = api_new(lttng_notification);

	if (out) {
		out->trigger = api_export_trigger(notification->trigger);
		out->evaluation = (struct lttng_evaluation){
			lttng_condition_get_type(lttng_trigger_get_condition(out->trigger)),
			notification->evaluation,
		};
		api_set_location(&out->evaluation.location, notification->evaluation.archive_path);
		notification->evaluation = (struct evaluation){ 0 };
	}
	schema_release(&notification_schema, notification);
	if (out && out->trigger &&
	    api_export_captures(&out->evaluation.plain.captures, &out->evaluation.captures))
		return out;
	lttng_notification_destroy(out);
	return NULL;
}

void lttng_notification_destroy(struct lttng_notification *notification)
{
	if (!notification)
		return;
	lttng_trigger_destroy(notification->trigger);
	api_release_value(&notification->evaluation.captures);
	schema_release(&evaluation_schema, &notification->evaluation.plain);
	free(notification);
}

const struct lttng_trigger *lttng_notification_get_trigger(struct lttng_notification *notification)
{
	return notification ? notification->trigger : NULL;
}

const struct lttng_condition *
lttng_notification_get_condition(struct lttng_notification *notification)
{
	return notification ? lttng_trigger_get_condition(notification->trigger) : NULL;
}

const struct lttng_evaluation *
lttng_notification_get_evaluation(struct lttng_notification *notification)
{
	return notification ? &notification->evaluation : NULL;
}

enum lttng_condition_type lttng_evaluation_get_type(const struct lttng_evaluation *evaluation)
{
	return evaluation ? evaluation->type : LTTNG_CONDITION_TYPE_UNKNOWN;
}

/* Every evaluation that a caller can have is part of a notification, and ends with it. */
void lttng_evaluation_destroy(struct lttng_evaluation *evaluation UNUSED)
{
}

static enum lttng_evaluation_status status(bool is_valid)
{
	return is_valid ? LTTNG_EVALUATION_STATUS_OK : LTTNG_EVALUATION_STATUS_INVALID;
}

enum lttng_evaluation_status
lttng_evaluation_buffer_usage_get_usage(const struct lttng_evaluation *evaluation, uint64_t *bytes)
{
	return status(give(IS_USAGE(evaluation), bytes, evaluation->plain.buffer_use));
}

enum lttng_evaluation_status
lttng_evaluation_buffer_usage_get_usage_ratio(const struct lttng_evaluation *evaluation,
					      double *ratio)
{
	return status(give(IS_USAGE(evaluation), ratio,
			   (double)evaluation->plain.buffer_use /
				   (double)MAX(evaluation->plain.buffer_size, 1)));
}

enum lttng_evaluation_status
lttng_evaluation_session_consumed_size_get_consumed_size(const struct lttng_evaluation *evaluation,
							 uint64_t *bytes)
{
	return status(give(IS(evaluation, SESSION_CONSUMED_SIZE), bytes,
			   evaluation->plain.consumed_size));
}

enum lttng_evaluation_status
lttng_evaluation_session_rotation_get_id(const struct lttng_evaluation *evaluation, uint64_t *id)
{
	return status(give(IS(evaluation, SESSION_ROTATION_ONGOING) ||
				   IS(evaluation, SESSION_ROTATION_COMPLETED),
			   id, evaluation->plain.rotation_id));
}

enum lttng_evaluation_status lttng_evaluation_session_rotation_completed_get_location(
	const struct lttng_evaluation *evaluation,
	const struct lttng_trace_archive_location **location)
{
	return status(give(IS(evaluation, SESSION_ROTATION_COMPLETED), location,
			   evaluation->location.path ? &evaluation->location : NULL));
}

enum lttng_evaluation_event_rule_matches_status
lttng_evaluation_event_rule_matches_get_captured_values(
	const struct lttng_evaluation *evaluation, const struct lttng_event_field_value **array)
{
	if (!IS(evaluation, EVENT_RULE_MATCHES) || !array)
		return LTTNG_EVALUATION_EVENT_RULE_MATCHES_STATUS_INVALID;
	if (!evaluation->captures.length)
		return LTTNG_EVALUATION_EVENT_RULE_MATCHES_STATUS_NONE;
	*array = &evaluation->captures;
	return LTTNG_EVALUATION_EVENT_RULE_MATCHES_STATUS_OK;
}
