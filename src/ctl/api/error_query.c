/* The counts of what went wrong in a trigger. */
#include "ctl/api/trigger.h"
#include "ctl/api/values.h"
#include "ctl/triggers.h"

struct lttng_action_path {
	size_t count;
	uint64_t indexes[];
};

enum target {
	TARGET_TRIGGER,
	TARGET_CONDITION,
	TARGET_ACTION,
	TARGET_ACTION_LIST
};

struct lttng_error_query {
	struct trigger trigger;
	enum target target;
	size_t action;
};

struct lttng_error_query_result {
	const char *name, *description;
	uint64_t value;
};

/* No target has more than one counter. */
struct lttng_error_query_results {
	struct lttng_error_query_result counter; /* without a name if there is none */
};

struct lttng_action_path *lttng_action_path_create(const uint64_t *indexes, size_t count)
{
	struct lttng_action_path *path;

	if ((count && !indexes) || count >= SIZE_MAX / sizeof(*indexes))
		return NULL;
	path = malloc(sizeof(*path) + count * sizeof(*indexes));
	if (!path)
		return NULL;
	for (path->count = 0; path->count < count; path->count++)
		path->indexes[path->count] = indexes[path->count];
	return path;
}

enum lttng_action_path_status
lttng_action_path_get_index_count(const struct lttng_action_path *path, size_t *count)
{
	return give(path, count, path->count) ? LTTNG_ACTION_PATH_STATUS_OK
					      : LTTNG_ACTION_PATH_STATUS_INVALID;
}

enum lttng_action_path_status
lttng_action_path_get_index_at_index(const struct lttng_action_path *path, size_t place,
				     uint64_t *index)
{
	return give(path && place < path->count, index, path->indexes[place])
		       ? LTTNG_ACTION_PATH_STATUS_OK
		       : LTTNG_ACTION_PATH_STATUS_INVALID;
}

void lttng_action_path_destroy(struct lttng_action_path *path)
{
	free(path);
}

void lttng_error_query_destroy(struct lttng_error_query *query)
{
	if (query)
		schema_release(&trigger_schema, &query->trigger);
	free(query);
}

static struct lttng_error_query *create(const struct lttng_trigger *trigger, enum target target,
					size_t action)
{
	struct lttng_error_query *query =
		trigger ? api_new(lttng_error_query, .target = target, .action = action) : NULL;

	if (query && api_import_trigger(trigger, &query->trigger) == LTTNG_OK)
		return query;
	lttng_error_query_destroy(query);
	return NULL;
}

struct lttng_error_query *lttng_error_query_trigger_create(const struct lttng_trigger *trigger)
{
	return create(trigger, TARGET_TRIGGER, 0);
}

struct lttng_error_query *lttng_error_query_condition_create(const struct lttng_trigger *trigger)
{
	return create(trigger, TARGET_CONDITION, 0);
}

struct lttng_error_query *lttng_error_query_action_create(const struct lttng_trigger *trigger,
							  const struct lttng_action_path *path)
{
	const struct lttng_action *action = lttng_trigger_get_const_action(trigger);
	bool is_list = lttng_action_get_type(action) == LTTNG_ACTION_TYPE_LIST;

	if (path && !path->count)
		return create(trigger, is_list ? TARGET_ACTION_LIST : TARGET_ACTION, 0);
	if (!path || path->count > 1 || path->indexes[0] > UINT_MAX ||
	    !lttng_action_list_get_at_index(action, path->indexes[0]))
		return NULL;
	return create(trigger, TARGET_ACTION, path->indexes[0]);
}

static struct lttng_error_query_result read_counter(const struct lttng_error_query *query,
						    const struct trigger *trigger)
{
	struct lttng_error_query_result failures = { "total execution failures",
						     "How many times the action ran and failed" };
	const struct action *action = api_item(&trigger->actions, query->action);

	if (query->target == TARGET_CONDITION && trigger->condition.rule)
		return (struct lttng_error_query_result){
			"discarded tracer messages",
			"How many matches never reached the daemon, for lack of room",
			trigger->discarded
		};
	if (query->target == TARGET_ACTION && action)
		failures.value = action->stats.failures;
	else if (query->target == TARGET_ACTION_LIST)
		list_for_each(action, &trigger->actions)
			failures.value += action->stats.failures;
	else
		failures.name = NULL;
	return failures;
}

enum lttng_error_code lttng_error_query_execute(const struct lttng_error_query *query,
						const struct lttng_endpoint *endpoint,
						struct lttng_error_query_results **results)
{
	struct trigger *trigger;
	struct error err;

	if (!give(query, results, NULL))
		return api_bad_argument();
	if (endpoint != lttng_session_daemon_command_endpoint)
		return api_refuse(LTTNG_ERR_INVALID_ERROR_QUERY_TARGET,
				  "queries go to lttng_session_daemon_command_endpoint");
	trigger = ctl_get_trigger(query->trigger.name,
				  query->trigger.has_owner ? &query->trigger.owner : NULL, &err);
	if (!trigger)
		return api_outcome(true, &err, .missing = LTTNG_ERR_TRIGGER_NOT_FOUND);
	*results = api_new(lttng_error_query_results, read_counter(query, trigger));
	trigger_free(trigger);
	return *results ? LTTNG_OK : api_no_memory();
}

static enum lttng_error_query_results_status results_status(bool is_valid)
{
	return is_valid ? LTTNG_ERROR_QUERY_RESULTS_STATUS_OK
			: LTTNG_ERROR_QUERY_RESULTS_STATUS_INVALID_PARAMETER;
}

enum lttng_error_query_results_status
lttng_error_query_results_get_count(const struct lttng_error_query_results *results,
				    unsigned int *count)
{
	return results_status(give(results, count, results->counter.name != NULL));
}

enum lttng_error_query_results_status
lttng_error_query_results_get_result(const struct lttng_error_query_results *results,
				     const struct lttng_error_query_result **result,
				     unsigned int index)
{
	return results_status(
		give(results && results->counter.name && !index, result, &results->counter));
}

void lttng_error_query_results_destroy(struct lttng_error_query_results *results)
{
	free(results);
}

enum lttng_error_query_result_type
lttng_error_query_result_get_type(const struct lttng_error_query_result *result)
{
	return result ? LTTNG_ERROR_QUERY_RESULT_TYPE_COUNTER
		      : LTTNG_ERROR_QUERY_RESULT_TYPE_UNKNOWN;
}

static enum lttng_error_query_result_status result_status(bool is_valid)
{
	return is_valid ? LTTNG_ERROR_QUERY_RESULT_STATUS_OK
			: LTTNG_ERROR_QUERY_RESULT_STATUS_INVALID_PARAMETER;
}

enum lttng_error_query_result_status
lttng_error_query_result_get_name(const struct lttng_error_query_result *result, const char **name)
{
	return result_status(give(result, name, result->name));
}

enum lttng_error_query_result_status
lttng_error_query_result_get_description(const struct lttng_error_query_result *result,
					 const char **description)
{
	return result_status(give(result, description, result->description));
}

enum lttng_error_query_result_status
lttng_error_query_result_counter_get_value(const struct lttng_error_query_result *result,
					   uint64_t *value)
{
	return result_status(give(result, value, result->value));
}
