/*
 * Rotating, clearing and destroying a session. Each is complete when its command returns, so a
 * handle never has to be waited for, and the pointer that would receive one may be NULL.
 */
#ifndef SILLAGE_CTL_ROTATION_H
#define SILLAGE_CTL_ROTATION_H

#include <lttng/ctl/errors.h>

struct lttng_clear_handle;
struct lttng_destruction_handle;
struct lttng_rotation_handle;
struct lttng_rotation_immediate_descriptor;
struct lttng_rotation_schedule;
struct lttng_rotation_schedules;
struct lttng_trace_archive_location;

enum lttng_trace_archive_location_type {
	LTTNG_TRACE_ARCHIVE_LOCATION_TYPE_UNKNOWN = 0,
	LTTNG_TRACE_ARCHIVE_LOCATION_TYPE_LOCAL = 1,
	LTTNG_TRACE_ARCHIVE_LOCATION_TYPE_RELAY = 2
};

enum lttng_trace_archive_location_status {
	LTTNG_TRACE_ARCHIVE_LOCATION_STATUS_OK = 0,
	LTTNG_TRACE_ARCHIVE_LOCATION_STATUS_INVALID = -1,
	LTTNG_TRACE_ARCHIVE_LOCATION_STATUS_ERROR = -2
};

enum lttng_trace_archive_location_relay_protocol_type {
	LTTNG_TRACE_ARCHIVE_LOCATION_RELAY_PROTOCOL_TYPE_TCP = 0
};

/* A location is always local. */
enum lttng_trace_archive_location_type
lttng_trace_archive_location_get_type(const struct lttng_trace_archive_location *location);
enum lttng_trace_archive_location_status lttng_trace_archive_location_local_get_absolute_path(
	const struct lttng_trace_archive_location *location, const char **path);
enum lttng_trace_archive_location_status
lttng_trace_archive_location_relay_get_host(const struct lttng_trace_archive_location *location,
					    const char **host);
enum lttng_trace_archive_location_status lttng_trace_archive_location_relay_get_control_port(
	const struct lttng_trace_archive_location *location, uint16_t *port);
enum lttng_trace_archive_location_status lttng_trace_archive_location_relay_get_data_port(
	const struct lttng_trace_archive_location *location, uint16_t *port);
enum lttng_trace_archive_location_status lttng_trace_archive_location_relay_get_protocol_type(
	const struct lttng_trace_archive_location *location,
	enum lttng_trace_archive_location_relay_protocol_type *protocol);
enum lttng_trace_archive_location_status lttng_trace_archive_location_relay_get_relative_path(
	const struct lttng_trace_archive_location *location, const char **path);

enum lttng_rotation_state {
	LTTNG_ROTATION_STATE_NO_ROTATION = 0,
	LTTNG_ROTATION_STATE_ONGOING = 1,
	LTTNG_ROTATION_STATE_COMPLETED = 2,
	LTTNG_ROTATION_STATE_EXPIRED = 3,
	LTTNG_ROTATION_STATE_ERROR = -1
};

enum lttng_rotation_status {
	LTTNG_ROTATION_STATUS_OK = 0,
	LTTNG_ROTATION_STATUS_UNAVAILABLE = 1,
	LTTNG_ROTATION_STATUS_ERROR = -1,
	LTTNG_ROTATION_STATUS_INVALID = -2,
	LTTNG_ROTATION_STATUS_SCHEDULE_ALREADY_SET = -3,
	LTTNG_ROTATION_STATUS_SCHEDULE_NOT_SET = -3
};

/* The descriptor is NULL. */
int lttng_rotate_session(const char *session_name,
			 struct lttng_rotation_immediate_descriptor *descriptor,
			 struct lttng_rotation_handle **handle);
void lttng_rotation_handle_destroy(struct lttng_rotation_handle *handle);
enum lttng_rotation_status lttng_rotation_handle_get_state(struct lttng_rotation_handle *handle,
							   enum lttng_rotation_state *state);
enum lttng_rotation_status
lttng_rotation_handle_get_archive_location(struct lttng_rotation_handle *handle,
					   const struct lttng_trace_archive_location **location);

enum lttng_rotation_schedule_type {
	LTTNG_ROTATION_SCHEDULE_TYPE_SIZE_THRESHOLD = 0,
	LTTNG_ROTATION_SCHEDULE_TYPE_PERIODIC = 1,
	LTTNG_ROTATION_SCHEDULE_TYPE_UNKNOWN = -1
};

enum lttng_rotation_schedule_type
lttng_rotation_schedule_get_type(const struct lttng_rotation_schedule *schedule);
struct lttng_rotation_schedule *lttng_rotation_schedule_size_threshold_create(void);
enum lttng_rotation_status
lttng_rotation_schedule_size_threshold_get_threshold(const struct lttng_rotation_schedule *schedule,
						     uint64_t *bytes);
enum lttng_rotation_status
lttng_rotation_schedule_size_threshold_set_threshold(struct lttng_rotation_schedule *schedule,
						     uint64_t bytes);
struct lttng_rotation_schedule *lttng_rotation_schedule_periodic_create(void);
enum lttng_rotation_status
lttng_rotation_schedule_periodic_get_period(const struct lttng_rotation_schedule *schedule,
					    uint64_t *period_us);
enum lttng_rotation_status
lttng_rotation_schedule_periodic_set_period(struct lttng_rotation_schedule *schedule,
					    uint64_t period_us);
void lttng_rotation_schedule_destroy(struct lttng_rotation_schedule *schedule);

/* A session has at most one schedule of each type, and the type alone says which to remove. */
enum lttng_rotation_status
lttng_session_add_rotation_schedule(const char *session_name,
				    const struct lttng_rotation_schedule *schedule);
enum lttng_rotation_status
lttng_session_remove_rotation_schedule(const char *session_name,
				       const struct lttng_rotation_schedule *schedule);
int lttng_session_list_rotation_schedules(const char *session_name,
					  struct lttng_rotation_schedules **schedules);
enum lttng_rotation_status
lttng_rotation_schedules_get_count(const struct lttng_rotation_schedules *schedules,
				   unsigned int *count);
const struct lttng_rotation_schedule *
lttng_rotation_schedules_get_at_index(const struct lttng_rotation_schedules *schedules,
				      unsigned int index);
void lttng_rotation_schedules_destroy(struct lttng_rotation_schedules *schedules);

enum lttng_clear_handle_status {
	LTTNG_CLEAR_HANDLE_STATUS_OK = 0,
	LTTNG_CLEAR_HANDLE_STATUS_COMPLETED = 1,
	LTTNG_CLEAR_HANDLE_STATUS_TIMEOUT = 2,
	LTTNG_CLEAR_HANDLE_STATUS_INVALID = -1,
	LTTNG_CLEAR_HANDLE_STATUS_ERROR = -2
};

enum lttng_error_code lttng_clear_session(const char *session_name,
					  struct lttng_clear_handle **handle);
void lttng_clear_handle_destroy(struct lttng_clear_handle *handle);
enum lttng_clear_handle_status
lttng_clear_handle_wait_for_completion(struct lttng_clear_handle *handle, int timeout_ms);
enum lttng_clear_handle_status
lttng_clear_handle_get_result(const struct lttng_clear_handle *handle,
			      enum lttng_error_code *result);

enum lttng_destruction_handle_status {
	LTTNG_DESTRUCTION_HANDLE_STATUS_OK = 0,
	LTTNG_DESTRUCTION_HANDLE_STATUS_COMPLETED = 1,
	LTTNG_DESTRUCTION_HANDLE_STATUS_TIMEOUT = 2,
	LTTNG_DESTRUCTION_HANDLE_STATUS_INVALID = -1,
	LTTNG_DESTRUCTION_HANDLE_STATUS_ERROR = -2
};

/* A session that was ever rotated ends with a last archive. */
enum lttng_error_code lttng_destroy_session_ext(const char *session_name,
						struct lttng_destruction_handle **handle);
void lttng_destruction_handle_destroy(struct lttng_destruction_handle *handle);
enum lttng_destruction_handle_status
lttng_destruction_handle_wait_for_completion(struct lttng_destruction_handle *handle,
					     int timeout_ms);
enum lttng_destruction_handle_status
lttng_destruction_handle_get_result(const struct lttng_destruction_handle *handle,
				    enum lttng_error_code *result);
enum lttng_destruction_handle_status
lttng_destruction_handle_get_rotation_state(const struct lttng_destruction_handle *handle,
					    enum lttng_rotation_state *state);
enum lttng_destruction_handle_status
lttng_destruction_handle_get_archive_location(const struct lttng_destruction_handle *handle,
					      const struct lttng_trace_archive_location **location);

#endif
