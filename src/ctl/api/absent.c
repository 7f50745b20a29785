/* Commands for what Sillage lacks. None hands out an object, so no accessor can be given one. */
#include "ctl/api/outcome.h"

int lttng_register_consumer(struct lttng_handle *handle UNUSED, const char *socket_path UNUSED)
{
	return api_int(api_lacks("consumer daemon"));
}

int lttng_calibrate(struct lttng_handle *handle UNUSED, struct lttng_calibrate *calibrate UNUSED)
{
	return api_int(api_refuse(LTTNG_ERR_UND, "there is nothing to calibrate"));
}

enum lttng_reclaim_channel_memory_status
lttng_reclaim_channel_memory(const char *session_name UNUSED, const char *channel_name UNUSED,
			     enum lttng_domain_type domain UNUSED, uint64_t older_than_us UNUSED,
			     struct lttng_reclaim_handle **handle UNUSED)
{
	return api_refuse(LTTNG_RECLAIM_CHANNEL_MEMORY_STATUS_NOT_SUPPORTED,
			  "Sillage does not reclaim the memory of buffers");
}

void lttng_reclaim_handle_destroy(struct lttng_reclaim_handle *handle UNUSED)
{
}

enum lttng_channel_get_data_stream_info_sets_status
lttng_channel_get_data_stream_info_sets(const char *session_name UNUSED,
					const char *channel_name UNUSED,
					enum lttng_domain_type domain UNUSED,
					const struct lttng_data_stream_info_sets **sets UNUSED)
{
	return api_refuse(LTTNG_CHANNEL_GET_DATA_STREAM_INFO_SETS_STATUS_UNSUPPORTED_DOMAIN,
			  "Sillage does not report the memory of each stream");
}

void lttng_data_stream_info_sets_destroy(const struct lttng_data_stream_info_sets *sets UNUSED)
{
}

#define RECLAIM_ACCESSOR(name, parameters...)                                    \
	enum lttng_reclaim_handle_status lttng_reclaim_handle_##name(parameters) \
	{                                                                        \
		return LTTNG_RECLAIM_HANDLE_STATUS_INVALID;                      \
	}

#define STREAM_ACCESSOR(object, name, parameters...)                                \
	enum lttng_data_stream_info_status lttng_data_stream_##object##_get_##name( \
		const struct lttng_data_stream_##object *object, parameters)        \
	{                                                                           \
		return LTTNG_DATA_STREAM_INFO_STATUS_INVALID_PARAMETER;             \
	}

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* clang-format off */
RECLAIM_ACCESSOR(wait_for_completion, struct lttng_reclaim_handle *handle, int timeout_ms)
RECLAIM_ACCESSOR(get_reclaimed_subbuffer_count, const struct lttng_reclaim_handle *handle,
		 uint64_t *count)
RECLAIM_ACCESSOR(get_pending_subbuffer_count, const struct lttng_reclaim_handle *handle,
		 uint64_t *count)
STREAM_ACCESSOR(info, cpu_id, unsigned int *cpu_id)
STREAM_ACCESSOR(info, memory_usage, uint64_t *size)
STREAM_ACCESSOR(info, max_memory_usage, uint64_t *size)
STREAM_ACCESSOR(info_set, count, unsigned int *count)
STREAM_ACCESSOR(info_set, at_index, unsigned int index, const struct lttng_data_stream_info **info)
STREAM_ACCESSOR(info_set, uid, uid_t *uid)
STREAM_ACCESSOR(info_set, app_bitness, enum lttng_app_bitness *bitness)
STREAM_ACCESSOR(info_set, pid, pid_t *pid)
STREAM_ACCESSOR(info_sets, count, unsigned int *count)
STREAM_ACCESSOR(info_sets, at_index, unsigned int index,
		const struct lttng_data_stream_info_set **set)
/* clang-format on */
