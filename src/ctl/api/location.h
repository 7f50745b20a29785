#pragma once

#include "model/relay_url.h"

/* Where a rotation put its archive. */
struct lttng_trace_archive_location {
	char *path;	      /* on this machine, or a relay's URL */
	struct relay_url url; /* its host is empty unless the path is one */
};

/* The path, which may be NULL, stays the caller's. */
void api_set_location(struct lttng_trace_archive_location *location, char *path);
