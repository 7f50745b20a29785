/* A condition and an action together, and the counts of what went wrong in them. */
#ifndef SILLAGE_CTL_TRIGGERS_H
#define SILLAGE_CTL_TRIGGERS_H

#include <lttng/ctl/actions.h>
#include <lttng/ctl/conditions.h>
#include <lttng/ctl/daemon.h>

struct lttng_action_path;
struct lttng_error_query;
struct lttng_error_query_result;
struct lttng_error_query_results;
struct lttng_trigger;
struct lttng_triggers;

enum lttng_trigger_status {
	LTTNG_TRIGGER_STATUS_OK = 0,
	LTTNG_TRIGGER_STATUS_ERROR = -1,
	LTTNG_TRIGGER_STATUS_UNKNOWN = -2,
	LTTNG_TRIGGER_STATUS_INVALID = -3,
	LTTNG_TRIGGER_STATUS_UNSET = -4,
	LTTNG_TRIGGER_STATUS_UNSUPPORTED = -5,
	LTTNG_TRIGGER_STATUS_PERMISSION_DENIED = -6
};

enum lttng_register_trigger_status {
	LTTNG_REGISTER_TRIGGER_STATUS_OK = 0,
	LTTNG_REGISTER_TRIGGER_STATUS_INVALID = -1
};

/* The trigger shares both: the caller still destroys them. */
struct lttng_trigger *lttng_trigger_create(struct lttng_condition *condition,
					   struct lttng_action *action);
void lttng_trigger_destroy(struct lttng_trigger *trigger);
enum lttng_trigger_status lttng_trigger_get_owner_uid(const struct lttng_trigger *trigger,
						      uid_t *uid);
enum lttng_trigger_status lttng_trigger_get_name(const struct lttng_trigger *trigger,
						 const char **name);
struct lttng_condition *lttng_trigger_get_condition(struct lttng_trigger *trigger);
const struct lttng_condition *
lttng_trigger_get_const_condition(const struct lttng_trigger *trigger);
struct lttng_action *lttng_trigger_get_action(struct lttng_trigger *trigger);
const struct lttng_action *lttng_trigger_get_const_action(const struct lttng_trigger *trigger);
/* Only root may name another user. */
enum lttng_trigger_status lttng_trigger_set_owner_uid(struct lttng_trigger *trigger, uid_t uid);

/* On success the trigger has its name and owner. It stays in the daemon until it is unregistered.
 */
enum lttng_error_code lttng_register_trigger_with_name(struct lttng_trigger *trigger,
						       const char *name);
enum lttng_error_code lttng_register_trigger_with_automatic_name(struct lttng_trigger *trigger);
/* The daemon names it after its content, and the object stays without a name. */
LTTNG_DEPRECATED("use lttng_register_trigger_with_automatic_name()")
int lttng_register_trigger(struct lttng_trigger *trigger);
int lttng_unregister_trigger(const struct lttng_trigger *trigger);

/* The caller's triggers; for root, everybody's. */
enum lttng_error_code lttng_list_triggers(struct lttng_triggers **triggers);
enum lttng_trigger_status lttng_triggers_get_count(const struct lttng_triggers *triggers,
						   unsigned int *count);
const struct lttng_trigger *lttng_triggers_get_at_index(const struct lttng_triggers *triggers,
							unsigned int index);
void lttng_triggers_destroy(struct lttng_triggers *triggers);

enum lttng_action_path_status {
	LTTNG_ACTION_PATH_STATUS_OK = 0,
	LTTNG_ACTION_PATH_STATUS_INVALID = -1
};

/* No index is the trigger's own action, and one is a member of its list. */
struct lttng_action_path *lttng_action_path_create(const uint64_t *indexes, size_t count);
enum lttng_action_path_status
lttng_action_path_get_index_count(const struct lttng_action_path *path, size_t *count);
enum lttng_action_path_status
lttng_action_path_get_index_at_index(const struct lttng_action_path *path, size_t place,
				     uint64_t *index);
void lttng_action_path_destroy(struct lttng_action_path *path);

enum lttng_error_query_status {
	LTTNG_ERROR_QUERY_STATUS_OK = 0,
	LTTNG_ERROR_QUERY_STATUS_ERROR = -1,
	LTTNG_ERROR_QUERY_STATUS_INVALID_QUERY_TARGET = -2,
	LTTNG_ERROR_QUERY_STATUS_INVALID_PARAMETER = -3
};

enum lttng_error_query_results_status {
	LTTNG_ERROR_QUERY_RESULTS_STATUS_OK = 0,
	LTTNG_ERROR_QUERY_RESULTS_STATUS_ERROR = -1,
	LTTNG_ERROR_QUERY_RESULTS_STATUS_INVALID_PARAMETER = -2
};

enum lttng_error_query_result_type {
	LTTNG_ERROR_QUERY_RESULT_TYPE_COUNTER = 0,
	LTTNG_ERROR_QUERY_RESULT_TYPE_UNKNOWN = -1
};

enum lttng_error_query_result_status {
	LTTNG_ERROR_QUERY_RESULT_STATUS_OK = 0,
	LTTNG_ERROR_QUERY_RESULT_STATUS_ERROR = -1,
	LTTNG_ERROR_QUERY_RESULT_STATUS_INVALID_PARAMETER = -2
};

/* An event rule's condition counts its lost matches, and an action its failures. */
void lttng_error_query_destroy(struct lttng_error_query *query);
struct lttng_error_query *lttng_error_query_trigger_create(const struct lttng_trigger *trigger);
struct lttng_error_query *lttng_error_query_condition_create(const struct lttng_trigger *trigger);
struct lttng_error_query *lttng_error_query_action_create(const struct lttng_trigger *trigger,
							  const struct lttng_action_path *path);
enum lttng_error_code lttng_error_query_execute(const struct lttng_error_query *query,
						const struct lttng_endpoint *endpoint,
						struct lttng_error_query_results **results);
enum lttng_error_query_results_status
lttng_error_query_results_get_count(const struct lttng_error_query_results *results,
				    unsigned int *count);
enum lttng_error_query_results_status
lttng_error_query_results_get_result(const struct lttng_error_query_results *results,
				     const struct lttng_error_query_result **result,
				     unsigned int index);
void lttng_error_query_results_destroy(struct lttng_error_query_results *results);
enum lttng_error_query_result_type
lttng_error_query_result_get_type(const struct lttng_error_query_result *result);
enum lttng_error_query_result_status
lttng_error_query_result_get_name(const struct lttng_error_query_result *result, const char **name);
enum lttng_error_query_result_status
lttng_error_query_result_get_description(const struct lttng_error_query_result *result,
					 const char **description);
enum lttng_error_query_result_status
lttng_error_query_result_counter_get_value(const struct lttng_error_query_result *result,
					   uint64_t *value);

#endif
