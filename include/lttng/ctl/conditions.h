/* When a trigger acts. */
#ifndef SILLAGE_CTL_CONDITIONS_H
#define SILLAGE_CTL_CONDITIONS_H

#include <lttng/ctl/rules.h>
#include <lttng/ctl/sessions.h>

struct lttng_condition;
struct lttng_event_expr;

enum lttng_condition_type {
	LTTNG_CONDITION_TYPE_SESSION_CONSUMED_SIZE = 100,
	LTTNG_CONDITION_TYPE_BUFFER_USAGE_HIGH = 101,
	LTTNG_CONDITION_TYPE_BUFFER_USAGE_LOW = 102,
	LTTNG_CONDITION_TYPE_SESSION_ROTATION_ONGOING = 103,
	LTTNG_CONDITION_TYPE_SESSION_ROTATION_COMPLETED = 104,
	LTTNG_CONDITION_TYPE_EVENT_RULE_MATCHES = 105,
	LTTNG_CONDITION_TYPE_UNKNOWN = -1
};

enum lttng_condition_status {
	LTTNG_CONDITION_STATUS_OK = 0,
	LTTNG_CONDITION_STATUS_ERROR = -1,
	LTTNG_CONDITION_STATUS_UNKNOWN = -2,
	LTTNG_CONDITION_STATUS_INVALID = -3,
	LTTNG_CONDITION_STATUS_UNSET = -4,
	LTTNG_CONDITION_STATUS_UNSUPPORTED = -5
};

enum lttng_condition_type lttng_condition_get_type(const struct lttng_condition *condition);
void lttng_condition_destroy(struct lttng_condition *condition);

/* It needs a session, a channel, a domain, and a threshold in bytes or from 0 to 1. */
struct lttng_condition *lttng_condition_buffer_usage_high_create(void);
struct lttng_condition *lttng_condition_buffer_usage_low_create(void);
enum lttng_condition_status
lttng_condition_buffer_usage_set_session_name(struct lttng_condition *condition, const char *name);
enum lttng_condition_status
lttng_condition_buffer_usage_get_session_name(const struct lttng_condition *condition,
					      const char **name);
enum lttng_condition_status
lttng_condition_buffer_usage_set_channel_name(struct lttng_condition *condition, const char *name);
enum lttng_condition_status
lttng_condition_buffer_usage_get_channel_name(const struct lttng_condition *condition,
					      const char **name);
enum lttng_condition_status
lttng_condition_buffer_usage_set_threshold(struct lttng_condition *condition, uint64_t bytes);
enum lttng_condition_status
lttng_condition_buffer_usage_get_threshold(const struct lttng_condition *condition,
					   uint64_t *bytes);
enum lttng_condition_status
lttng_condition_buffer_usage_set_threshold_ratio(struct lttng_condition *condition, double ratio);
enum lttng_condition_status
lttng_condition_buffer_usage_get_threshold_ratio(const struct lttng_condition *condition,
						 double *ratio);
enum lttng_condition_status
lttng_condition_buffer_usage_set_domain_type(struct lttng_condition *condition,
					     enum lttng_domain_type domain);
enum lttng_condition_status
lttng_condition_buffer_usage_get_domain_type(const struct lttng_condition *condition,
					     enum lttng_domain_type *domain);

struct lttng_condition *lttng_condition_session_consumed_size_create(void);
enum lttng_condition_status
lttng_condition_session_consumed_size_set_session_name(struct lttng_condition *condition,
						       const char *name);
enum lttng_condition_status
lttng_condition_session_consumed_size_get_session_name(const struct lttng_condition *condition,
						       const char **name);
enum lttng_condition_status
lttng_condition_session_consumed_size_set_threshold(struct lttng_condition *condition,
						    uint64_t bytes);
enum lttng_condition_status
lttng_condition_session_consumed_size_get_threshold(const struct lttng_condition *condition,
						    uint64_t *bytes);

struct lttng_condition *lttng_condition_session_rotation_ongoing_create(void);
struct lttng_condition *lttng_condition_session_rotation_completed_create(void);
enum lttng_condition_status
lttng_condition_session_rotation_set_session_name(struct lttng_condition *condition,
						  const char *name);
enum lttng_condition_status
lttng_condition_session_rotation_get_session_name(const struct lttng_condition *condition,
						  const char **name);

/* The condition shares the rule: the caller still destroys it. */
struct lttng_condition *lttng_condition_event_rule_matches_create(struct lttng_event_rule *rule);
enum lttng_condition_status
lttng_condition_event_rule_matches_get_rule(const struct lttng_condition *condition,
					    const struct lttng_event_rule **rule);
/* On success the condition takes the expression over. Notifications then carry its value. */
enum lttng_condition_status
lttng_condition_event_rule_matches_append_capture_descriptor(struct lttng_condition *condition,
							     struct lttng_event_expr *expression);
enum lttng_condition_status lttng_condition_event_rule_matches_get_capture_descriptor_count(
	const struct lttng_condition *condition, unsigned int *count);
const struct lttng_event_expr *lttng_condition_event_rule_matches_get_capture_descriptor_at_index(
	const struct lttng_condition *condition, unsigned int index);

enum lttng_event_expr_type {
	LTTNG_EVENT_EXPR_TYPE_EVENT_PAYLOAD_FIELD = 0,
	LTTNG_EVENT_EXPR_TYPE_CHANNEL_CONTEXT_FIELD = 1,
	LTTNG_EVENT_EXPR_TYPE_APP_SPECIFIC_CONTEXT_FIELD = 2,
	LTTNG_EVENT_EXPR_TYPE_ARRAY_FIELD_ELEMENT = 3,
	LTTNG_EVENT_EXPR_TYPE_INVALID = -1
};

enum lttng_event_expr_status {
	LTTNG_EVENT_EXPR_STATUS_OK = 0,
	LTTNG_EVENT_EXPR_STATUS_INVALID = -1
};

enum lttng_event_expr_type lttng_event_expr_get_type(const struct lttng_event_expr *expression);
void lttng_event_expr_destroy(struct lttng_event_expr *expression);
struct lttng_event_expr *lttng_event_expr_event_payload_field_create(const char *name);
const char *
lttng_event_expr_event_payload_field_get_name(const struct lttng_event_expr *expression);
struct lttng_event_expr *lttng_event_expr_channel_context_field_create(const char *name);
const char *
lttng_event_expr_channel_context_field_get_name(const struct lttng_event_expr *expression);
bool lttng_event_expr_is_equal(const struct lttng_event_expr *left,
			       const struct lttng_event_expr *right);
struct lttng_event_expr *lttng_event_expr_app_specific_context_field_create(const char *provider,
									    const char *type);
const char *lttng_event_expr_app_specific_context_field_get_provider_name(
	const struct lttng_event_expr *expression);
const char *lttng_event_expr_app_specific_context_field_get_type_name(
	const struct lttng_event_expr *expression);
/* On success the element takes the array's expression over. */
struct lttng_event_expr *lttng_event_expr_array_field_element_create(struct lttng_event_expr *array,
								     unsigned int index);
const struct lttng_event_expr *
lttng_event_expr_array_field_element_get_parent_expr(const struct lttng_event_expr *expression);
enum lttng_event_expr_status
lttng_event_expr_array_field_element_get_index(const struct lttng_event_expr *expression,
					       unsigned int *index);

#endif
