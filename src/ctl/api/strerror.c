#include <lttng/lttng.h>

#define TEXT(code, text) [LTTNG_ERR_##code] = text

static const char *const texts[LTTNG_ERR_NR] = {
	[LTTNG_OK] = "Success",
	TEXT(UNK, "Unknown error"),
	TEXT(UND, "No such command"),
	TEXT(SESSION_STARTED, "The session has been started"),
	TEXT(UNKNOWN_DOMAIN, "No such tracing domain"),
	TEXT(NOT_SUPPORTED, "Not supported by Sillage"),
	TEXT(CREATE_DIR_FAIL, "Cannot write to the output folder"),
	TEXT(NO_SESSIOND, "No daemon is running"),
	TEXT(URL_EXIST, "Another session writes to this output"),
	TEXT(BUFFER_NOT_SUPPORTED, "This buffer type is not supported in the domain"),
	TEXT(SESS_NOT_FOUND, "Session not found"),
	TEXT(NOMEM, "Out of memory"),
	TEXT(EXIST_SESS, "A session with this name already exists"),
	TEXT(SNAPSHOT_OUTPUT_EXIST, "The session already has a snapshot output"),
	TEXT(EPERM, "Permission denied"),
	TEXT(START_SESSION_ONCE, "The session has never been started"),
	TEXT(UST_EVENT_ENABLED, "The event rule is already enabled"),
	TEXT(UST_CHAN_EXIST, "The channel already exists and is enabled"),
	TEXT(UST_CHAN_NOT_FOUND, "Channel not found"),
	TEXT(CHAN_EXIST, "A channel with this name already exists"),
	TEXT(NO_CHANNEL, "The session has no channel"),
	TEXT(SESSION_INVALID_CHAR, "The session name holds a character that is not allowed"),
	TEXT(UST_EVENT_NOT_FOUND, "Event rule not found"),
	TEXT(UST_CONTEXT_EXIST, "The channel already has this context"),
	TEXT(UST_CONTEXT_INVAL, "No such context in user space"),
	TEXT(TRACE_ALREADY_STARTED, "The session is already started"),
	TEXT(TRACE_ALREADY_STOPPED, "The session is already stopped"),
	TEXT(NEED_CHANNEL_NAME, "The session has channels other than the default one: name one"),
	TEXT(SAVE_FILE_EXIST, "The session's file already exists"),
	TEXT(SAVE_IO_FAIL, "Cannot write the session's file"),
	TEXT(LOAD_INVALID_CONFIG, "The session's file is not valid"),
	TEXT(LOAD_IO_FAIL, "Cannot read the session's file"),
	TEXT(LOAD_SESSION_NOENT, "Saved session not found"),
	TEXT(MAX_SIZE_INVALID, "The largest size of the snapshot is too small"),
	TEXT(INVALID, "Invalid argument"),
	TEXT(FILTER_INVAL, "The filter is not valid"),
	TEXT(INVALID_CHANNEL_NAME, "The channel name is not valid"),
	TEXT(PROCESS_ATTR_EXISTS, "The value is already tracked"),
	TEXT(PROCESS_ATTR_MISSING, "The value is not tracked"),
	TEXT(OVERFLOW, "A limit on size or number would be passed"),
	TEXT(SESSION_NOT_STARTED, "The session is not started"),
	TEXT(NOT_SNAPSHOT_SESSION, "The session is not in snapshot mode"),
	TEXT(INVALID_TRIGGER, "The trigger is incomplete or not valid"),
	TEXT(TRIGGER_EXISTS, "The trigger already exists"),
	TEXT(TRIGGER_NOT_FOUND, "Trigger not found"),
	TEXT(ROTATION_NOT_AVAILABLE, "The session has no trace to rotate"),
	TEXT(ROTATION_SCHEDULE_SET, "The session already has a rotation schedule of this type"),
	TEXT(ROTATION_SCHEDULE_NOT_SET, "The session has no rotation schedule of this type"),
	TEXT(ROTATION_MULTIPLE_AFTER_STOP, "The session has not run since it was last rotated"),
	TEXT(CHAN_NOT_FOUND, "Channel not found"),
	TEXT(SESSION_NOT_EXIST, "Session not found"),
	TEXT(INVALID_PROTOCOL, "The library and the daemon do not understand each other"),
	TEXT(USER_NOT_FOUND, "User not found"),
	TEXT(GROUP_NOT_FOUND, "Group not found"),
	TEXT(UNSUPPORTED_DOMAIN, "Not supported in this tracing domain"),
	TEXT(PROCESS_ATTR_TRACKER_INVALID_TRACKING_POLICY, "The tracker has no list of values"),
	TEXT(INVALID_ERROR_QUERY_TARGET, "The error query has no such target"),
};

const char *lttng_strerror(int code)
{
	unsigned int place = code < 0 ? -(unsigned int)code : (unsigned int)code;

	if (place < LTTNG_OK || place >= LTTNG_ERR_NR)
		place = LTTNG_ERR_UNK;
	return texts[place] ?: "An error of LTTng's own, which Sillage never reports";
}
