/*
 * Commands for what Sillage lacks. Each fails with the "not supported" of its result's type, so
 * their accessors never have an object to read.
 */
#ifndef SILLAGE_CTL_ABSENT_H
#define SILLAGE_CTL_ABSENT_H

#include <lttng/ctl/events.h>

struct lttng_data_stream_info;
struct lttng_data_stream_info_set;
struct lttng_data_stream_info_sets;
struct lttng_reclaim_handle;

/* Deprecated in LTTng too. */
int lttng_register_consumer(struct lttng_handle *handle, const char *socket_path);

enum lttng_mi_output_type {
	LTTNG_MI_XML = 1
};

enum lttng_calibrate_type {
	LTTNG_CALIBRATE_FUNCTION = 0
};

struct lttng_calibrate {
	enum lttng_calibrate_type type;
	char padding[16];
};

/* In C++ the function hides the structure's constructor. It returns -LTTNG_ERR_UND. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wshadow"
int lttng_calibrate(struct lttng_handle *handle, struct lttng_calibrate *calibrate);
#pragma GCC diagnostic pop

enum lttng_reclaim_channel_memory_status {
	LTTNG_RECLAIM_CHANNEL_MEMORY_STATUS_OK = 0,
	LTTNG_RECLAIM_CHANNEL_MEMORY_STATUS_ERROR = -1,
	LTTNG_RECLAIM_CHANNEL_MEMORY_STATUS_INVALID_PARAMETER = -2,
	LTTNG_RECLAIM_CHANNEL_MEMORY_STATUS_RECLAMATION_IN_PROGRESS = -3,
	LTTNG_RECLAIM_CHANNEL_MEMORY_STATUS_NOT_SUPPORTED = -4,
	LTTNG_RECLAIM_CHANNEL_MEMORY_STATUS_SESSION_NOT_FOUND = -5,
	LTTNG_RECLAIM_CHANNEL_MEMORY_STATUS_CHANNEL_NOT_FOUND = -6
};

enum lttng_reclaim_handle_status {
	LTTNG_RECLAIM_HANDLE_STATUS_OK = 0,
	LTTNG_RECLAIM_HANDLE_STATUS_COMPLETED = 1,
	LTTNG_RECLAIM_HANDLE_STATUS_TIMEOUT = 2,
	LTTNG_RECLAIM_HANDLE_STATUS_INVALID = -1,
	LTTNG_RECLAIM_HANDLE_STATUS_ERROR = -2
};

enum lttng_reclaim_channel_memory_status
lttng_reclaim_channel_memory(const char *session_name, const char *channel_name,
			     enum lttng_domain_type domain, uint64_t older_than_us,
			     struct lttng_reclaim_handle **handle);
void lttng_reclaim_handle_destroy(struct lttng_reclaim_handle *handle);
enum lttng_reclaim_handle_status
lttng_reclaim_handle_wait_for_completion(struct lttng_reclaim_handle *handle, int timeout_ms);
enum lttng_reclaim_handle_status
lttng_reclaim_handle_get_reclaimed_subbuffer_count(const struct lttng_reclaim_handle *handle,
						   uint64_t *count);
enum lttng_reclaim_handle_status
lttng_reclaim_handle_get_pending_subbuffer_count(const struct lttng_reclaim_handle *handle,
						 uint64_t *count);

enum lttng_app_bitness {
	LTTNG_APP_BITNESS_32 = 0,
	LTTNG_APP_BITNESS_64 = 1
};

enum lttng_data_stream_info_status {
	LTTNG_DATA_STREAM_INFO_STATUS_OK = 0,
	LTTNG_DATA_STREAM_INFO_STATUS_NONE = 1,
	LTTNG_DATA_STREAM_INFO_STATUS_ERROR = -1,
	LTTNG_DATA_STREAM_INFO_STATUS_INVALID_PARAMETER = -2
};

enum lttng_channel_get_data_stream_info_sets_status {
	LTTNG_CHANNEL_GET_DATA_STREAM_INFO_SETS_STATUS_OK = 0,
	LTTNG_CHANNEL_GET_DATA_STREAM_INFO_SETS_STATUS_ERROR = -1,
	LTTNG_CHANNEL_GET_DATA_STREAM_INFO_SETS_STATUS_INVALID_PARAMETER = -2,
	LTTNG_CHANNEL_GET_DATA_STREAM_INFO_SETS_STATUS_UNSUPPORTED_DOMAIN = -3
};

enum lttng_channel_get_data_stream_info_sets_status
lttng_channel_get_data_stream_info_sets(const char *session_name, const char *channel_name,
					enum lttng_domain_type domain,
					const struct lttng_data_stream_info_sets **sets);
void lttng_data_stream_info_sets_destroy(const struct lttng_data_stream_info_sets *sets);
enum lttng_data_stream_info_status
lttng_data_stream_info_get_cpu_id(const struct lttng_data_stream_info *info, unsigned int *cpu_id);
enum lttng_data_stream_info_status
lttng_data_stream_info_get_memory_usage(const struct lttng_data_stream_info *info, uint64_t *size);
enum lttng_data_stream_info_status
lttng_data_stream_info_get_max_memory_usage(const struct lttng_data_stream_info *info,
					    uint64_t *size);
enum lttng_data_stream_info_status
lttng_data_stream_info_set_get_count(const struct lttng_data_stream_info_set *info_set,
				     unsigned int *count);
enum lttng_data_stream_info_status
lttng_data_stream_info_set_get_at_index(const struct lttng_data_stream_info_set *info_set,
					unsigned int index,
					const struct lttng_data_stream_info **info);
enum lttng_data_stream_info_status
lttng_data_stream_info_set_get_uid(const struct lttng_data_stream_info_set *info_set, uid_t *uid);
enum lttng_data_stream_info_status
lttng_data_stream_info_set_get_app_bitness(const struct lttng_data_stream_info_set *info_set,
					   enum lttng_app_bitness *bitness);
enum lttng_data_stream_info_status
lttng_data_stream_info_set_get_pid(const struct lttng_data_stream_info_set *info_set, pid_t *pid);
enum lttng_data_stream_info_status
lttng_data_stream_info_sets_get_count(const struct lttng_data_stream_info_sets *info_sets,
				      unsigned int *count);
enum lttng_data_stream_info_status
lttng_data_stream_info_sets_get_at_index(const struct lttng_data_stream_info_sets *info_sets,
					 unsigned int index,
					 const struct lttng_data_stream_info_set **set);

#endif
