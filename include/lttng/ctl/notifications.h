/* What the `notify` action sends, and the channels that receive it. */
#ifndef SILLAGE_CTL_NOTIFICATIONS_H
#define SILLAGE_CTL_NOTIFICATIONS_H

#include <lttng/ctl/rotation.h>
#include <lttng/ctl/triggers.h>

struct lttng_evaluation;
struct lttng_event_field_value;
struct lttng_notification;
struct lttng_notification_channel;

enum lttng_notification_channel_status {
	LTTNG_NOTIFICATION_CHANNEL_STATUS_OK = 0,
	LTTNG_NOTIFICATION_CHANNEL_STATUS_NOTIFICATIONS_DROPPED = 1,
	LTTNG_NOTIFICATION_CHANNEL_STATUS_INTERRUPTED = 2,
	LTTNG_NOTIFICATION_CHANNEL_STATUS_ERROR = -1,
	LTTNG_NOTIFICATION_CHANNEL_STATUS_CLOSED = -2,
	LTTNG_NOTIFICATION_CHANNEL_STATUS_ALREADY_SUBSCRIBED = -3,
	LTTNG_NOTIFICATION_CHANNEL_STATUS_UNKNOWN_CONDITION = -4,
	LTTNG_NOTIFICATION_CHANNEL_STATUS_INVALID = -5,
	LTTNG_NOTIFICATION_CHANNEL_STATUS_UNSUPPORTED_VERSION = -6
};

struct lttng_notification_channel *
lttng_notification_channel_create(struct lttng_endpoint *endpoint);
void lttng_notification_channel_destroy(struct lttng_notification_channel *channel);
/* Any condition that is equal to the trigger's will do, even while another thread waits. */
enum lttng_notification_channel_status
lttng_notification_channel_subscribe(struct lttng_notification_channel *channel,
				     const struct lttng_condition *condition);
enum lttng_notification_channel_status
lttng_notification_channel_unsubscribe(struct lttng_notification_channel *channel,
				       const struct lttng_condition *condition);
/* Waits. Only LTTNG_NOTIFICATION_CHANNEL_STATUS_OK gives a notification, to destroy. */
enum lttng_notification_channel_status
lttng_notification_channel_get_next_notification(struct lttng_notification_channel *channel,
						 struct lttng_notification **notification);
enum lttng_notification_channel_status
lttng_notification_channel_has_pending_notification(struct lttng_notification_channel *channel,
						    bool *is_pending);

void lttng_notification_destroy(struct lttng_notification *notification);
const struct lttng_trigger *lttng_notification_get_trigger(struct lttng_notification *notification);
const struct lttng_condition *
lttng_notification_get_condition(struct lttng_notification *notification);
const struct lttng_evaluation *
lttng_notification_get_evaluation(struct lttng_notification *notification);

enum lttng_evaluation_status {
	LTTNG_EVALUATION_STATUS_OK = 0,
	LTTNG_EVALUATION_STATUS_ERROR = -1,
	LTTNG_EVALUATION_STATUS_INVALID = -2,
	LTTNG_EVALUATION_STATUS_UNKNOWN = -3,
	LTTNG_EVALUATION_STATUS_UNSET = -4
};

enum lttng_evaluation_event_rule_matches_status {
	LTTNG_EVALUATION_EVENT_RULE_MATCHES_STATUS_OK = 0,
	LTTNG_EVALUATION_EVENT_RULE_MATCHES_STATUS_NONE = 1,
	LTTNG_EVALUATION_EVENT_RULE_MATCHES_STATUS_INVALID = -1
};

enum lttng_condition_type lttng_evaluation_get_type(const struct lttng_evaluation *evaluation);
/* Does nothing: an evaluation ends with its notification. */
void lttng_evaluation_destroy(struct lttng_evaluation *evaluation);
enum lttng_evaluation_status
lttng_evaluation_buffer_usage_get_usage(const struct lttng_evaluation *evaluation, uint64_t *bytes);
enum lttng_evaluation_status
lttng_evaluation_buffer_usage_get_usage_ratio(const struct lttng_evaluation *evaluation,
					      double *ratio);
enum lttng_evaluation_status
lttng_evaluation_session_consumed_size_get_consumed_size(const struct lttng_evaluation *evaluation,
							 uint64_t *bytes);
enum lttng_evaluation_status
lttng_evaluation_session_rotation_get_id(const struct lttng_evaluation *evaluation, uint64_t *id);
enum lttng_evaluation_status lttng_evaluation_session_rotation_completed_get_location(
	const struct lttng_evaluation *evaluation,
	const struct lttng_trace_archive_location **location);
/* An array with an element, which may be unavailable, for each capture descriptor. */
enum lttng_evaluation_event_rule_matches_status
lttng_evaluation_event_rule_matches_get_captured_values(
	const struct lttng_evaluation *evaluation, const struct lttng_event_field_value **array);

enum lttng_event_field_value_type {
	LTTNG_EVENT_FIELD_VALUE_TYPE_UNSIGNED_INT = 0,
	LTTNG_EVENT_FIELD_VALUE_TYPE_SIGNED_INT = 1,
	LTTNG_EVENT_FIELD_VALUE_TYPE_UNSIGNED_ENUM = 2,
	LTTNG_EVENT_FIELD_VALUE_TYPE_SIGNED_ENUM = 3,
	LTTNG_EVENT_FIELD_VALUE_TYPE_REAL = 4,
	LTTNG_EVENT_FIELD_VALUE_TYPE_STRING = 5,
	LTTNG_EVENT_FIELD_VALUE_TYPE_ARRAY = 6,
	LTTNG_EVENT_FIELD_VALUE_TYPE_BLOB = 7,
	LTTNG_EVENT_FIELD_VALUE_TYPE_INVALID = -1,
	LTTNG_EVENT_FIELD_VALUE_TYPE_UNKNOWN = -2
};

enum lttng_event_field_value_status {
	LTTNG_EVENT_FIELD_VALUE_STATUS_OK = 0,
	LTTNG_EVENT_FIELD_VALUE_STATUS_INVALID = -1,
	LTTNG_EVENT_FIELD_VALUE_STATUS_UNAVAILABLE = -2
};

/* The getters of integers take enumerations too. */
enum lttng_event_field_value_type
lttng_event_field_value_get_type(const struct lttng_event_field_value *value);
enum lttng_event_field_value_status
lttng_event_field_value_unsigned_int_get_value(const struct lttng_event_field_value *value,
					       uint64_t *integer);
enum lttng_event_field_value_status
lttng_event_field_value_signed_int_get_value(const struct lttng_event_field_value *value,
					     int64_t *integer);
enum lttng_event_field_value_status
lttng_event_field_value_real_get_value(const struct lttng_event_field_value *value, double *real);
enum lttng_event_field_value_status
lttng_event_field_value_string_get_value(const struct lttng_event_field_value *value,
					 const char **text);
enum lttng_event_field_value_status
lttng_event_field_value_array_get_length(const struct lttng_event_field_value *value,
					 unsigned int *length);
enum lttng_event_field_value_status
lttng_event_field_value_array_get_element_at_index(const struct lttng_event_field_value *value,
						   unsigned int index,
						   const struct lttng_event_field_value **element);
enum lttng_event_field_value_status
lttng_event_field_value_blob_get_media_type(const struct lttng_event_field_value *value,
					    const char **media_type);
enum lttng_event_field_value_status
lttng_event_field_value_blob_get_length(const struct lttng_event_field_value *value,
					size_t *length);
enum lttng_event_field_value_status
lttng_event_field_value_blob_get_data(const struct lttng_event_field_value *value,
				      const uint8_t **data);

#endif
