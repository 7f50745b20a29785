#include "ctl/api/location.h"

#include "ctl/api/values.h"

enum lttng_trace_archive_location_type
lttng_trace_archive_location_get_type(const struct lttng_trace_archive_location *location)
{
	return location ? LTTNG_TRACE_ARCHIVE_LOCATION_TYPE_LOCAL
			: LTTNG_TRACE_ARCHIVE_LOCATION_TYPE_UNKNOWN;
}

enum lttng_trace_archive_location_status lttng_trace_archive_location_local_get_absolute_path(
	const struct lttng_trace_archive_location *location, const char **path)
{
	return give(location, path, location->path) ? LTTNG_TRACE_ARCHIVE_LOCATION_STATUS_OK
						    : LTTNG_TRACE_ARCHIVE_LOCATION_STATUS_INVALID;
}

#define RELAY_GETTER(property, parameter...)                                        \
	enum lttng_trace_archive_location_status                                    \
		lttng_trace_archive_location_relay_get_##property(                  \
			const struct lttng_trace_archive_location *location UNUSED, \
			parameter UNUSED)                                           \
	{                                                                           \
		return LTTNG_TRACE_ARCHIVE_LOCATION_STATUS_INVALID;                 \
	}

RELAY_GETTER(host, const char **host)
RELAY_GETTER(control_port, uint16_t *port)
RELAY_GETTER(data_port, uint16_t *port)
RELAY_GETTER(protocol_type, enum lttng_trace_archive_location_relay_protocol_type *protocol)
RELAY_GETTER(relative_path, const char **path)
