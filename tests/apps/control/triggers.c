#include "client.h"

#pragma GCC diagnostic ignored "-Wdeprecated-declarations"

static void show_expression(const struct lttng_event_expr *expression)
{
	printf("expression %d: %s %s\n", lttng_event_expr_get_type(expression),
	       lttng_event_expr_event_payload_field_get_name(expression) ?: "-",
	       lttng_event_expr_channel_context_field_get_name(expression) ?: "-");
	SHOW_NUMBER(unsigned int,
		    lttng_event_expr_array_field_element_get_index(expression, &value));
	if (lttng_event_expr_array_field_element_get_parent_expr(expression))
		show_expression(lttng_event_expr_array_field_element_get_parent_expr(expression));
}

static void show_rule(const struct lttng_event_rule *rule)
{
	const struct lttng_log_level_rule *level = NULL;

	SHOW(lttng_event_rule_get_type(rule));
	SHOW_TEXT(lttng_event_rule_user_tracepoint_get_name_pattern(rule, &value));
	SHOW_TEXT(lttng_event_rule_user_tracepoint_get_filter(rule, &value));
	SHOW_TEXT(lttng_event_rule_kernel_tracepoint_get_filter(rule, &value));
	SHOW_NUMBER(unsigned int, lttng_event_rule_user_tracepoint_get_name_pattern_exclusion_count(
					  rule, &value));
	SHOW(lttng_event_rule_user_tracepoint_get_log_level_rule(rule, &level));
	SHOW_NUMBER(int, lttng_log_level_rule_exactly_get_level(level, &value));
	SHOW_NUMBER(int, lttng_log_level_rule_at_least_as_severe_as_get_level(level, &value));
}

static void show_condition(const struct lttng_condition *condition)
{
	const struct lttng_event_rule *rule;
	unsigned int count = 0;

	SHOW(lttng_condition_get_type(condition));
	SHOW_TEXT(lttng_condition_buffer_usage_get_session_name(condition, &value));
	SHOW_TEXT(lttng_condition_buffer_usage_get_channel_name(condition, &value));
	SHOW_NUMBER(enum lttng_domain_type,
		    lttng_condition_buffer_usage_get_domain_type(condition, &value));
	SHOW_NUMBER(uint64_t, lttng_condition_buffer_usage_get_threshold(condition, &value));
	SHOW_NUMBER(double, lttng_condition_buffer_usage_get_threshold_ratio(condition, &value));
	SHOW_NUMBER(uint64_t,
		    lttng_condition_session_consumed_size_get_threshold(condition, &value));
	SHOW_TEXT(lttng_condition_session_rotation_get_session_name(condition, &value));
	if (lttng_condition_event_rule_matches_get_rule(condition, &rule))
		return;
	show_rule(rule);
	lttng_condition_event_rule_matches_get_capture_descriptor_count(condition, &count);
	for (unsigned int i = 0; i < count; i++)
		show_expression(lttng_condition_event_rule_matches_get_capture_descriptor_at_index(
			condition, i));
}

static void show_action(const struct lttng_action *action)
{
	const struct lttng_snapshot_output *output;
	const struct lttng_rate_policy *rate;
	unsigned int count = 0;

	SHOW(lttng_action_get_type(action));
	SHOW_TEXT(lttng_action_snapshot_session_get_session_name(action, &value));
	if (!lttng_action_notify_get_rate_policy(action, &rate) ||
	    !lttng_action_snapshot_session_get_rate_policy(action, &rate)) {
		SHOW_NUMBER(uint64_t, lttng_rate_policy_every_n_get_interval(rate, &value));
		SHOW_NUMBER(uint64_t, lttng_rate_policy_once_after_n_get_threshold(rate, &value));
	}
	if (!lttng_action_snapshot_session_get_output(action, &output))
		printf("to %s\n", lttng_snapshot_output_get_ctrl_url(output));
	if (lttng_action_get_type(action) == LTTNG_ACTION_TYPE_LIST)
		lttng_action_list_get_count(action, &count);
	for (unsigned int i = 0; i < count; i++)
		show_action(lttng_action_list_get_at_index(action, i));
}

/* Shows the one trigger that there is, and removes it. */
static void show_listed(void)
{
	const struct lttng_trigger *trigger;
	struct lttng_triggers *triggers;
	uid_t owner;

	SHOW(lttng_list_triggers(&triggers));
	SHOW_NUMBER(unsigned int, lttng_triggers_get_count(triggers, &value));
	trigger = lttng_triggers_get_at_index(triggers, 0);
	SHOW_TEXT(lttng_trigger_get_name(trigger, &value));
	SHOW(lttng_trigger_get_owner_uid(trigger, &owner) || owner != geteuid());
	show_condition(lttng_trigger_get_const_condition(trigger));
	show_action(lttng_trigger_get_const_action(trigger));
	SHOW(lttng_unregister_trigger(trigger));
	SHOW(lttng_unregister_trigger(trigger));
	lttng_triggers_destroy(triggers);
}

static struct lttng_condition *match_steps(void)
{
	static const char *const fields[] = { "number", "half",	  "text",
					      "parity", "digits", "missing" };
	struct lttng_event_rule *rule = lttng_event_rule_user_tracepoint_create();
	struct lttng_log_level_rule *level =
		lttng_log_level_rule_at_least_as_severe_as_create(LTTNG_LOGLEVEL_INFO);
	struct lttng_condition *condition;

	show_rule(rule);
	SHOW(lttng_event_rule_user_tracepoint_set_name_pattern(rule, ""));
	SHOW(lttng_event_rule_user_tracepoint_set_name_pattern(rule, "client:*"));
	SHOW(lttng_event_rule_user_tracepoint_set_filter(rule, "number > 1"));
	SHOW(lttng_event_rule_user_tracepoint_set_log_level_rule(rule, level));
	SHOW(lttng_event_rule_user_tracepoint_add_name_pattern_exclusion(rule, "client:rest"));
	condition = lttng_condition_event_rule_matches_create(rule);
	lttng_event_rule_destroy(rule);
	lttng_log_level_rule_destroy(level);
	for (size_t i = 0; i < sizeof(fields) / sizeof(*fields); i++)
		lttng_condition_event_rule_matches_append_capture_descriptor(
			condition, lttng_event_expr_event_payload_field_create(fields[i]));
	lttng_condition_event_rule_matches_append_capture_descriptor(
		condition, lttng_event_expr_array_field_element_create(
				   lttng_event_expr_event_payload_field_create("digits"), 1));
	lttng_condition_event_rule_matches_append_capture_descriptor(
		condition, lttng_event_expr_channel_context_field_create("procname"));
	return condition;
}

/* Takes both over. */
static struct lttng_trigger *join(struct lttng_condition *condition, struct lttng_action *action)
{
	struct lttng_trigger *trigger = lttng_trigger_create(condition, action);

	lttng_condition_destroy(condition);
	lttng_action_destroy(action);
	return trigger;
}

static struct lttng_action *snapshot_then_notify(void)
{
	struct lttng_action *list = lttng_action_list_create(),
			    *notify = lttng_action_notify_create();
	struct lttng_action *snapshot = lttng_action_snapshot_session_create();
	struct lttng_snapshot_output *output = lttng_snapshot_output_create();
	struct lttng_rate_policy *once = lttng_rate_policy_once_after_n_create(7);
	struct lttng_rate_policy *every = lttng_rate_policy_every_n_create(2);

	show_action(snapshot);
	SHOW(lttng_rate_policy_every_n_create(0) == NULL);
	SHOW(lttng_action_snapshot_session_set_session_name(snapshot, "flight"));
	SHOW(lttng_action_snapshot_session_set_rate_policy(snapshot, once));
	SHOW(lttng_snapshot_output_set_local_path(path_of("shots"), output));
	SHOW(lttng_action_snapshot_session_set_output(snapshot, output));
	SHOW(lttng_action_list_add_action(list, snapshot));
	SHOW(lttng_action_list_add_action(list, notify));
	SHOW(lttng_action_list_add_action(list, list));
	SHOW(lttng_action_notify_set_rate_policy(notify, every));
	lttng_rate_policy_destroy(once);
	lttng_rate_policy_destroy(every);
	lttng_action_destroy(notify);
	lttng_action_destroy(snapshot);
	return list;
}

/* Takes the query over. */
static void show_errors(struct lttng_error_query *query)
{
	struct lttng_error_query_results *results = NULL;
	const struct lttng_error_query_result *result;

	SHOW(lttng_error_query_execute(query, lttng_session_daemon_command_endpoint, &results));
	for (unsigned int i = 0; !lttng_error_query_results_get_result(results, &result, i); i++) {
		SHOW_TEXT(lttng_error_query_result_get_name(result, &value));
		SHOW_NUMBER(uint64_t, lttng_error_query_result_counter_get_value(result, &value));
	}
	lttng_error_query_results_destroy(results);
	lttng_error_query_destroy(query);
}

void try_triggers(void)
{
	struct lttng_trigger *trigger = join(match_steps(), snapshot_then_notify());
	struct lttng_action_path *path = lttng_action_path_create((uint64_t[]){ 0 }, 1);
	struct lttng_condition *usage = lttng_condition_buffer_usage_high_create();
	struct lttng_trigger *twin = lttng_trigger_create(lttng_trigger_get_condition(trigger),
							  lttng_trigger_get_action(trigger));

	SHOW_TEXT(lttng_trigger_get_name(trigger, &value));
	SHOW(lttng_register_trigger_with_name(trigger, "steps"));
	SHOW(lttng_register_trigger_with_name(trigger, "again"));
	SHOW(lttng_register_trigger_with_name(twin, "steps"));
	show_errors(lttng_error_query_trigger_create(trigger));
	show_errors(lttng_error_query_condition_create(trigger));
	show_errors(lttng_error_query_action_create(trigger, path));
	show_listed();
	lttng_action_path_destroy(path);
	lttng_trigger_destroy(trigger);

	SHOW(lttng_register_trigger(twin));
	SHOW(lttng_register_trigger(twin));
	SHOW_TEXT(lttng_trigger_get_name(twin, &value));
	SHOW(lttng_unregister_trigger(twin));
	lttng_trigger_destroy(twin);

	show_condition(usage);
	trigger = join(usage, lttng_action_notify_create());
	SHOW(lttng_register_trigger_with_name(trigger, "usage"));
	SHOW(lttng_condition_buffer_usage_set_session_name(usage, "later"));
	SHOW(lttng_condition_buffer_usage_set_channel_name(usage, "c"));
	SHOW(lttng_condition_buffer_usage_set_domain_type(usage, LTTNG_DOMAIN_UST));
	SHOW(lttng_condition_buffer_usage_set_threshold(usage, 4096));
	SHOW(lttng_condition_buffer_usage_set_threshold_ratio(usage, 1.5));
	SHOW(lttng_condition_buffer_usage_set_threshold_ratio(usage, 0.5));
	SHOW(lttng_register_trigger_with_name(trigger, "usage"));
	show_listed();
	lttng_trigger_destroy(trigger);
}

static void show_value(const struct lttng_event_field_value *field)
{
	const struct lttng_event_field_value *element;
	unsigned int length = 0;

	SHOW(lttng_event_field_value_get_type(field));
	SHOW_NUMBER(uint64_t, lttng_event_field_value_unsigned_int_get_value(field, &value));
	if (lttng_event_field_value_get_type(field) == LTTNG_EVENT_FIELD_VALUE_TYPE_SIGNED_INT)
		SHOW_NUMBER(int64_t, lttng_event_field_value_signed_int_get_value(field, &value));
	SHOW_NUMBER(double, lttng_event_field_value_real_get_value(field, &value));
	SHOW_TEXT(lttng_event_field_value_string_get_value(field, &value));
	lttng_event_field_value_array_get_length(field, &length);
	for (unsigned int i = 0; i < length; i++) {
		int status = lttng_event_field_value_array_get_element_at_index(field, i, &element);

		printf("element %u = %d\n", i, status);
		if (!status)
			show_value(element);
	}
}

static void show_next(struct lttng_notification_channel *channel)
{
	const struct lttng_trace_archive_location *location;
	const struct lttng_event_field_value *captures;
	const struct lttng_evaluation *evaluation;
	struct lttng_notification *notification;

	SHOW(lttng_notification_channel_get_next_notification(channel, &notification));
	SHOW_TEXT(lttng_trigger_get_name(lttng_notification_get_trigger(notification), &value));
	SHOW(lttng_condition_get_type(lttng_notification_get_condition(notification)));
	evaluation = lttng_notification_get_evaluation(notification);
	SHOW(lttng_evaluation_get_type(evaluation));
	SHOW_NUMBER(uint64_t, lttng_evaluation_session_rotation_get_id(evaluation, &value));
	if (!lttng_evaluation_session_rotation_completed_get_location(evaluation, &location))
		show_location(location);
	if (lttng_evaluation_get_type(evaluation) == LTTNG_CONDITION_TYPE_EVENT_RULE_MATCHES &&
	    !lttng_evaluation_event_rule_matches_get_captured_values(evaluation, &captures))
		show_value(captures);
	lttng_notification_destroy(notification);
}

void try_notifications(void)
{
	struct lttng_notification_channel *channel =
		lttng_notification_channel_create(lttng_session_daemon_notification_endpoint);
	struct lttng_condition *steps = match_steps(),
			       *rotated = lttng_condition_session_rotation_completed_create();
	struct lttng_trigger *trigger = join(steps, snapshot_then_notify());
	struct lttng_handle *handle = create_session("watched", false);

	SHOW(lttng_notification_channel_create(lttng_session_daemon_command_endpoint) == NULL);
	SHOW(lttng_notification_channel_subscribe(channel, rotated));
	SHOW(lttng_register_trigger_with_name(trigger, "steps"));
	SHOW(lttng_notification_channel_subscribe(channel, steps));
	SHOW(lttng_notification_channel_subscribe(channel, steps));
	SHOW_NUMBER(bool, lttng_notification_channel_has_pending_notification(channel, &value));
	fire_steps(1, 5);
	show_next(channel);
	show_next(channel);
	SHOW(lttng_notification_channel_unsubscribe(channel, steps));
	SHOW(lttng_notification_channel_unsubscribe(channel, steps));
	SHOW(lttng_unregister_trigger(trigger));
	lttng_trigger_destroy(trigger);

	SHOW(lttng_condition_session_rotation_set_session_name(rotated, "watched"));
	trigger = join(rotated, lttng_action_notify_create());
	SHOW(lttng_register_trigger_with_name(trigger, "rotated"));
	SHOW(lttng_notification_channel_subscribe(channel, rotated));
	SHOW(enable_event(handle, "client:*", NULL));
	SHOW(lttng_start_tracing("watched"));
	rotate("watched");
	show_next(channel);
	show_listed();
	lttng_destroy_session("watched");
	lttng_trigger_destroy(trigger);
	lttng_destroy_handle(handle);
	lttng_notification_channel_destroy(channel);
}
