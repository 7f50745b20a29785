/* Reading a tracker's list, and the older calls that know only process ids. */
#include "ctl/api/tracker.h"
#include "ctl/api/values.h"
#include "ctl/client.h"

#define TYPE(name) LTTNG_PROCESS_ATTR_VALUE_TYPE_##name
#define ALL_PROCESSES (-1)

enum lttng_process_attr_values_status
lttng_process_attr_values_get_count(const struct lttng_process_attr_values *values,
				    unsigned int *count)
{
	return give(values, count, values->plain.values.count)
		       ? LTTNG_PROCESS_ATTR_VALUES_STATUS_OK
		       : LTTNG_PROCESS_ATTR_VALUES_STATUS_INVALID;
}

enum lttng_process_attr_value_type
lttng_process_attr_values_get_type_at_index(const struct lttng_process_attr_values *values,
					    unsigned int index)
{
	const struct tracked_value *value = values ? api_item(&values->plain.values, index) : NULL;

	if (!value)
		return TYPE(INVALID);
	if (virtual_kin(values->plain.attribute) == TRACKED_VUID)
		return value->name ? TYPE(USER_NAME) : TYPE(UID);
	if (virtual_kin(values->plain.attribute) == TRACKED_VGID)
		return value->name ? TYPE(GROUP_NAME) : TYPE(GID);
	return TYPE(PID);
}

#define GETTER(what, kind, member, parameter)                                                  \
	enum lttng_process_attr_values_status lttng_process_attr_values_get_##what##_at_index( \
		const struct lttng_process_attr_values *values, unsigned int index, parameter) \
	{                                                                                      \
		const struct tracked_value *value =                                            \
			values ? api_item(&values->plain.values, index) : NULL;                \
                                                                                               \
		if (!value || !(member))                                                       \
			return LTTNG_PROCESS_ATTR_VALUES_STATUS_INVALID;                       \
		if (lttng_process_attr_values_get_type_at_index(values, index) != TYPE(kind))  \
			return LTTNG_PROCESS_ATTR_VALUES_STATUS_INVALID_TYPE;                  \
		*(member) = value->member;                                                     \
		return LTTNG_PROCESS_ATTR_VALUES_STATUS_OK;                                    \
	}

GETTER(pid, PID, id, pid_t *id)
GETTER(uid, UID, id, uid_t *id)
GETTER(gid, GID, id, gid_t *id)
GETTER(user_name, USER_NAME, name, const char **name)
GETTER(group_name, GROUP_NAME, name, const char **name)

static enum tracked_attribute pid_attribute(const struct lttng_handle *handle)
{
	return handle && domain_of(handle) == DOMAIN_KERNEL ? TRACKED_PID : TRACKED_VPID;
}

static int change_pid(const struct lttng_handle *handle, int pid, bool tracks)
{
	enum lttng_error_code code =
		pid < ALL_PROCESSES ? api_bad_argument() : api_check_handle(handle);
	const struct process_tracker change = { pid_attribute(handle),
						{ (void *[]){ &(struct tracked_value){ pid } },
						  pid != ALL_PROCESSES } };
	struct list warnings = { 0 };
	struct error err;

	if (code == LTTNG_OK)
		code = api_outcome(ctl_track(handle->session_name, domain_of(handle),
					     list_of(&change), tracks, &warnings, &err),
				   &err, .invalid = LTTNG_ERR_PROCESS_ATTR_MISSING,
				   .domain = domain_of(handle));
	if (warnings.count)
		code = api_refuse(tracks ? LTTNG_ERR_PROCESS_ATTR_EXISTS
					 : LTTNG_ERR_PROCESS_ATTR_MISSING,
				  "%s", (char *)warnings.items[0]);
	list_release(&warnings, free);
	return api_int(code);
}

int lttng_track_pid(struct lttng_handle *handle, int pid)
{
	return change_pid(handle, pid, true);
}

int lttng_untrack_pid(struct lttng_handle *handle, int pid)
{
	return change_pid(handle, pid, false);
}

static enum lttng_error_code export_pids(const struct list *values, int32_t **pids, size_t *count)
{
	*pids = calloc(values->count + 1, sizeof(**pids));
	if (!*pids)
		return api_no_memory();
	for (*count = 0; *count < values->count; ++*count)
		(*pids)[*count] = (int32_t)((struct tracked_value *)values->items[*count])->id;
	return LTTNG_OK;
}

int lttng_list_tracker_pids(struct lttng_handle *handle, int *is_restricted, int32_t **pids,
			    size_t *count)
{
	const struct process_tracker *tracker;
	struct session *session;
	enum lttng_error_code code;

	if (!give(is_restricted, pids, NULL) || !give(true, count, 0))
		return api_int(api_bad_argument());
	code = api_get_handled_session(handle, &session);
	tracker = session ? trackers_find(trackers_in(session, domain_of(handle)),
					  pid_attribute(handle))
			  : NULL;
	*is_restricted = tracker != NULL;
	if (tracker)
		code = export_pids(&tracker->values, pids, count);
	session_free(session);
	return api_int(code);
}
