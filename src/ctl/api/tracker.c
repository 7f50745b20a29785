#include "ctl/api/tracker.h"

#include "ctl/accounts.h"
#include "ctl/api/values.h"
#include "ctl/client.h"

#define STATUS(name) LTTNG_PROCESS_ATTR_TRACKER_HANDLE_STATUS_##name

static const enum lttng_process_attr attributes[] = {
	[TRACKED_VPID] = LTTNG_PROCESS_ATTR_VIRTUAL_PROCESS_ID,
	[TRACKED_VUID] = LTTNG_PROCESS_ATTR_VIRTUAL_USER_ID,
	[TRACKED_VGID] = LTTNG_PROCESS_ATTR_VIRTUAL_GROUP_ID,
	[TRACKED_PID] = LTTNG_PROCESS_ATTR_PROCESS_ID,
	[TRACKED_UID] = LTTNG_PROCESS_ATTR_USER_ID,
	[TRACKED_GID] = LTTNG_PROCESS_ATTR_GROUP_ID,
};

static enum lttng_process_attr_tracker_handle_status failure(const struct error *err)
{
	api_set_cause("%s", err->message);
	if (err->code == ESRCH)
		return STATUS(SESSION_DOES_NOT_EXIST);
	return err->code == ECONNREFUSED || err->code == ECONNRESET ? STATUS(COMMUNICATION_ERROR)
								    : STATUS(ERROR);
}

enum lttng_error_code
lttng_session_get_tracker_handle(const char *session_name, enum lttng_domain_type domain,
				 enum lttng_process_attr attribute,
				 struct lttng_process_attr_tracker_handle **tracker)
{
	enum tracked_attribute plain = TRACKED_VPID;
	struct session *session;
	enum lttng_error_code code;

	if (!give(session_name, tracker, NULL))
		return api_bad_argument();
	if (api_check_domain(domain) != LTTNG_OK)
		return LTTNG_ERR_UNSUPPORTED_DOMAIN;
	while (plain < TRACKED_ATTRIBUTE_COUNT && attributes[plain] != attribute)
		plain++;
	if (plain == TRACKED_ATTRIBUTE_COUNT)
		return api_bad_argument();
	if (plain >= TRACKED_USER_SPACE_COUNT && domain != LTTNG_DOMAIN_KERNEL)
		return api_refuse(LTTNG_ERR_INVALID, "user space tracks only virtual ids");
	code = api_get_session(session_name, &session);
	session_free(session);
	if (code != LTTNG_OK)
		return code == LTTNG_ERR_SESS_NOT_FOUND ? LTTNG_ERR_SESSION_NOT_EXIST : code;
	*tracker = api_new(lttng_process_attr_tracker_handle, .domain = api_domain(domain),
			   .attribute = attribute, .values.plain.attribute = plain);
	if (*tracker && api_keep_text(&(*tracker)->session, session_name))
		return LTTNG_OK;
	free(*tracker);
	*tracker = NULL;
	return api_no_memory();
}

void lttng_process_attr_tracker_handle_destroy(struct lttng_process_attr_tracker_handle *tracker)
{
	if (!tracker)
		return;
	schema_release(&process_tracker_schema, &tracker->values.plain);
	free(tracker->session);
	free(tracker);
}

/* Unless `values` is NULL, they are exchanged for the tracker's, if it has a list. */
static enum lttng_process_attr_tracker_handle_status
read_tracker(const struct lttng_process_attr_tracker_handle *tracker,
	     enum lttng_tracking_policy *policy, struct list *values)
{
	struct error err;
	struct session *session = ctl_get_session(tracker->session, &err);
	struct process_tracker *found;

	if (!session)
		return failure(&err);
	found = trackers_find(trackers_in(session, tracker->domain),
			      tracker->values.plain.attribute);
	if (!found)
		*policy = LTTNG_TRACKING_POLICY_INCLUDE_ALL;
	else if (!found->values.count && tracker->excludes_all)
		*policy = LTTNG_TRACKING_POLICY_EXCLUDE_ALL;
	else
		*policy = LTTNG_TRACKING_POLICY_INCLUDE_SET;
	if (found && values) {
		struct list old = *values;

		*values = found->values;
		found->values = old;
	}
	session_free(session);
	return STATUS(OK);
}

static enum lttng_process_attr_tracker_handle_status
read_list(const struct lttng_process_attr_tracker_handle *tracker, struct list *values)
{
	enum lttng_tracking_policy policy = LTTNG_TRACKING_POLICY_INCLUDE_SET;
	enum lttng_process_attr_tracker_handle_status status =
		read_tracker(tracker, &policy, values);

	if (policy == LTTNG_TRACKING_POLICY_INCLUDE_SET)
		return status;
	return api_refuse(STATUS(INVALID_TRACKING_POLICY), "the tracker has no list of values");
}

/* A NULL value is all of them. */
static enum lttng_process_attr_tracker_handle_status
submit(const struct lttng_process_attr_tracker_handle *tracker, struct tracked_value *value,
       bool tracks)
{
	const struct process_tracker change = { tracker->values.plain.attribute,
						{ (void **)&value, value != NULL } };
	struct list warnings = { 0 };
	struct error err;

	if (ctl_track(tracker->session, tracker->domain, list_of(&change), tracks, &warnings, &err))
		return failure(&err);
	if (!warnings.count)
		return STATUS(OK);
	api_set_cause("%s", (char *)warnings.items[0]);
	list_release(&warnings, free);
	return tracks ? STATUS(EXISTS) : STATUS(MISSING);
}

enum lttng_process_attr_tracker_handle_status lttng_process_attr_tracker_handle_get_tracking_policy(
	const struct lttng_process_attr_tracker_handle *tracker, enum lttng_tracking_policy *policy)
{
	return tracker && policy ? read_tracker(tracker, policy, NULL) : STATUS(INVALID);
}

enum lttng_process_attr_tracker_handle_status lttng_process_attr_tracker_handle_set_tracking_policy(
	const struct lttng_process_attr_tracker_handle *tracker, enum lttng_tracking_policy policy)
{
	enum lttng_process_attr_tracker_handle_status status;
	enum lttng_tracking_policy current = policy;

	if (!tracker || (unsigned int)policy > LTTNG_TRACKING_POLICY_INCLUDE_SET)
		return STATUS(INVALID);
	status = read_tracker(tracker, &current, NULL);
	if (current != policy)
		status = submit(tracker, NULL, policy == LTTNG_TRACKING_POLICY_INCLUDE_ALL);
	if (status == STATUS(OK))
		((struct lttng_process_attr_tracker_handle *)tracker)->excludes_all =
			policy == LTTNG_TRACKING_POLICY_EXCLUDE_ALL;
	return status;
}

enum lttng_process_attr_tracker_handle_status lttng_process_attr_tracker_handle_get_inclusion_set(
	struct lttng_process_attr_tracker_handle *tracker,
	const struct lttng_process_attr_values **values)
{
	if (!give(tracker, values, &tracker->values))
		return STATUS(INVALID);
	return read_list(tracker, &tracker->values.plain.values);
}

static enum lttng_process_attr_tracker_handle_status
change_value(const struct lttng_process_attr_tracker_handle *tracker,
	     enum lttng_process_attr attribute, struct tracked_value value, bool tracks)
{
	enum lttng_process_attr_tracker_handle_status status;
	enum tracked_attribute kin;
	struct error err;

	if (!tracker || tracker->attribute != attribute)
		return STATUS(INVALID);
	kin = virtual_kin(tracker->values.plain.attribute);
	if (value.name && tracked_value_look_up(kin, &value, &err))
		return api_refuse(kin == TRACKED_VUID ? STATUS(USER_NOT_FOUND)
						      : STATUS(GROUP_NOT_FOUND),
				  "%s", err.message);
	if (value.id > (kin == TRACKED_VPID ? INT32_MAX : UINT32_MAX - 1))
		return STATUS(INVALID);
	status = read_list(tracker, NULL);
	return status == STATUS(OK) ? submit(tracker, &value, tracks) : status;
}

#define CHANGER(function, attribute, tracks, parameter, ...)                         \
	enum lttng_process_attr_tracker_handle_status lttng_process_attr_##function( \
		const struct lttng_process_attr_tracker_handle *tracker, parameter)  \
	{                                                                            \
		return change_value(tracker, LTTNG_PROCESS_ATTR_##attribute,         \
				    (struct tracked_value){ __VA_ARGS__ }, tracks);  \
	}

#define CHANGERS(prefix, attribute, what, ...)                                    \
	CHANGER(prefix##_tracker_handle_add_##what, attribute, true, __VA_ARGS__) \
	CHANGER(prefix##_tracker_handle_remove_##what, attribute, false, __VA_ARGS__)

/* A NULL name leaves an id that nobody has. */
#define ACCOUNT_CHANGERS(prefix, attribute, id_kind, name_kind)  \
	CHANGERS(prefix, attribute, id_kind, id_kind##_t id, id) \
	CHANGERS(prefix, attribute, name_kind, const char *name, UINT32_MAX, (char *)name)

CHANGERS(process_id, PROCESS_ID, pid, pid_t id, id)
CHANGERS(virtual_process_id, VIRTUAL_PROCESS_ID, pid, pid_t id, id)
ACCOUNT_CHANGERS(user_id, USER_ID, uid, user_name)
ACCOUNT_CHANGERS(virtual_user_id, VIRTUAL_USER_ID, uid, user_name)
ACCOUNT_CHANGERS(group_id, GROUP_ID, gid, group_name)
ACCOUNT_CHANGERS(virtual_group_id, VIRTUAL_GROUP_ID, gid, group_name)
