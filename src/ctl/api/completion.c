/*
 * Destroying, clearing and rotating. LTTng gives a handle to wait on for each; ours are complete
 * when the command returns, so a handle only holds the outcome.
 */
#include "ctl/api/location.h"
#include "ctl/api/values.h"
#include "ctl/client.h"
#include "ctl/storage.h"

struct lttng_destruction_handle {
	struct lttng_trace_archive_location archive; /* without a path if there was no rotation */
};

struct lttng_rotation_handle {
	struct lttng_trace_archive_location archive;
};

struct lttng_clear_handle {
	char unused;
};

/* Frees the session. */
static char *take_archive(struct session *session)
{
	char *path = session->last_archive.path;

	session->last_archive.path = NULL;
	session_free(session);
	return path;
}

enum lttng_error_code lttng_destroy_session_ext(const char *session_name,
						struct lttng_destruction_handle **handle)
{
	struct lttng_destruction_handle *outcome;
	struct session *session;
	struct error err;

	if (!session_name)
		return api_bad_argument();
	outcome = api_new(lttng_destruction_handle);
	if (!outcome)
		return api_no_memory();
	session = ctl_destroy_session(session_name, &err);
	if (session)
		api_set_location(&outcome->archive, take_archive(session));
	if (!give(session, handle, outcome))
		lttng_destruction_handle_destroy(outcome);
	return api_outcome(!session, &err);
}

int lttng_destroy_session(const char *session_name)
{
	return api_int(lttng_destroy_session_ext(session_name, NULL));
}

int lttng_destroy_session_no_wait(const char *session_name)
{
	return lttng_destroy_session(session_name);
}

void lttng_destruction_handle_destroy(struct lttng_destruction_handle *handle)
{
	if (handle)
		free(handle->archive.path);
	free(handle);
}

static enum lttng_destruction_handle_status destruction_status(bool is_valid)
{
	return is_valid ? LTTNG_DESTRUCTION_HANDLE_STATUS_OK
			: LTTNG_DESTRUCTION_HANDLE_STATUS_INVALID;
}

enum lttng_destruction_handle_status
lttng_destruction_handle_wait_for_completion(struct lttng_destruction_handle *handle,
					     int timeout_ms UNUSED)
{
	return handle ? LTTNG_DESTRUCTION_HANDLE_STATUS_COMPLETED : destruction_status(false);
}

enum lttng_destruction_handle_status
lttng_destruction_handle_get_result(const struct lttng_destruction_handle *handle,
				    enum lttng_error_code *result)
{
	return destruction_status(give(handle, result, LTTNG_OK));
}

enum lttng_destruction_handle_status
lttng_destruction_handle_get_rotation_state(const struct lttng_destruction_handle *handle,
					    enum lttng_rotation_state *state)
{
	return destruction_status(give(handle, state,
				       handle->archive.path ? LTTNG_ROTATION_STATE_COMPLETED
							    : LTTNG_ROTATION_STATE_NO_ROTATION));
}

enum lttng_destruction_handle_status
lttng_destruction_handle_get_archive_location(const struct lttng_destruction_handle *handle,
					      const struct lttng_trace_archive_location **location)
{
	return destruction_status(give(handle && handle->archive.path, location, &handle->archive));
}

enum lttng_error_code lttng_clear_session(const char *session_name,
					  struct lttng_clear_handle **handle)
{
	static struct lttng_clear_handle completed;
	struct error err;

	if (!session_name)
		return api_bad_argument();
	if (ctl_clear_session(session_name, &err))
		return api_outcome(true, &err,
				   .other = { ENOTSUP, LTTNG_ERR_CLEAR_RELAY_DISALLOWED });
	if (handle)
		*handle = &completed;
	return LTTNG_OK;
}

void lttng_clear_handle_destroy(struct lttng_clear_handle *handle UNUSED)
{
}

enum lttng_clear_handle_status
lttng_clear_handle_wait_for_completion(struct lttng_clear_handle *handle, int timeout_ms UNUSED)
{
	return handle ? LTTNG_CLEAR_HANDLE_STATUS_COMPLETED : LTTNG_CLEAR_HANDLE_STATUS_INVALID;
}

enum lttng_clear_handle_status
lttng_clear_handle_get_result(const struct lttng_clear_handle *handle,
			      enum lttng_error_code *result)
{
	return give(handle, result, LTTNG_OK) ? LTTNG_CLEAR_HANDLE_STATUS_OK
					      : LTTNG_CLEAR_HANDLE_STATUS_INVALID;
}

int lttng_rotate_session(const char *session_name,
			 struct lttng_rotation_immediate_descriptor *descriptor UNUSED,
			 struct lttng_rotation_handle **handle)
{
	struct lttng_rotation_handle *outcome;
	struct session *session;
	struct error err;

	if (!session_name)
		return api_int(api_bad_argument());
	outcome = api_new(lttng_rotation_handle);
	if (!outcome)
		return api_int(api_no_memory());
	session = ctl_rotate_session(session_name, &err);
	if (session)
		api_set_location(&outcome->archive, take_archive(session));
	if (!give(session, handle, outcome))
		lttng_rotation_handle_destroy(outcome);
	return api_int(api_outcome(!session, &err,
				   .other = { ENODATA, LTTNG_ERR_ROTATION_MULTIPLE_AFTER_STOP },
				   .session = session_name, .needs = NEEDS_START | NEEDS_TRACE));
}

void lttng_rotation_handle_destroy(struct lttng_rotation_handle *handle)
{
	if (handle)
		free(handle->archive.path);
	free(handle);
}

enum lttng_rotation_status lttng_rotation_handle_get_state(struct lttng_rotation_handle *handle,
							   enum lttng_rotation_state *state)
{
	return give(handle, state, LTTNG_ROTATION_STATE_COMPLETED) ? LTTNG_ROTATION_STATUS_OK
								   : LTTNG_ROTATION_STATUS_INVALID;
}

enum lttng_rotation_status
lttng_rotation_handle_get_archive_location(struct lttng_rotation_handle *handle,
					   const struct lttng_trace_archive_location **location)
{
	return give(handle, location, &handle->archive) ? LTTNG_ROTATION_STATUS_OK
							: LTTNG_ROTATION_STATUS_INVALID;
}
