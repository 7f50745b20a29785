#include "ctl/api/location.h"

#include "ctl/api/values.h"

void api_set_location(struct lttng_trace_archive_location *location, char *path)
{
	struct error ignored;

	location->path = path;
	if (!is_relay_url(path) || relay_url_parse(path, NULL, &location->url, &ignored))
		location->url.host[0] = '\0';
}

enum lttng_trace_archive_location_type
lttng_trace_archive_location_get_type(const struct lttng_trace_archive_location *location)
{
	if (!location)
		return LTTNG_TRACE_ARCHIVE_LOCATION_TYPE_UNKNOWN;
	return location->url.host[0] ? LTTNG_TRACE_ARCHIVE_LOCATION_TYPE_RELAY
				     : LTTNG_TRACE_ARCHIVE_LOCATION_TYPE_LOCAL;
}

static enum lttng_trace_archive_location_status status(bool is_valid)
{
	return is_valid ? LTTNG_TRACE_ARCHIVE_LOCATION_STATUS_OK
			: LTTNG_TRACE_ARCHIVE_LOCATION_STATUS_INVALID;
}

enum lttng_trace_archive_location_status lttng_trace_archive_location_local_get_absolute_path(
	const struct lttng_trace_archive_location *location, const char **path)
{
	return status(give(location && !location->url.host[0], path, location->path));
}

#define RELAY_GETTER(property, type, value)                                         \
	enum lttng_trace_archive_location_status                                    \
		lttng_trace_archive_location_relay_get_##property(                  \
			const struct lttng_trace_archive_location *location,        \
			__typeof__(type) *out)                                      \
	{                                                                           \
		return status(give(location && location->url.host[0], out, value)); \
	}

RELAY_GETTER(host, const char *, location->url.host)
RELAY_GETTER(control_port, uint16_t, location->url.control_port)
RELAY_GETTER(data_port, uint16_t, location->url.data_port)
RELAY_GETTER(protocol_type, enum lttng_trace_archive_location_relay_protocol_type,
	     LTTNG_TRACE_ARCHIVE_LOCATION_RELAY_PROTOCOL_TYPE_TCP)
RELAY_GETTER(relative_path, const char *, location->url.path)
