#pragma once

#include <lttng/lttng.h>

#include "model/storage.h"

/* Fills a zeroed output, to release even on failure. */
enum lttng_error_code api_import_output(const struct lttng_snapshot_output *output,
					struct snapshot_output *out);
struct lttng_snapshot_output *api_export_output(const struct snapshot_output *output);
