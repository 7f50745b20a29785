#pragma once

/* Where a rotation put its archive: always on this machine. */
struct lttng_trace_archive_location {
	char *path;
};
