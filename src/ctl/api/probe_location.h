/* Where a probe of the kernel domain goes: in the kernel, or in a program's file. */
#pragma once

#include <lttng/lttng.h>

#include "ctl/api/block.h"
#include "model/location.h"

/* These return NULL when memory runs out. */
struct lttng_kernel_probe_location *
api_copy_kernel_location(const struct lttng_kernel_probe_location *location);
struct lttng_userspace_probe_location *
api_copy_user_location(const struct lttng_userspace_probe_location *location);

/* These fill a zeroed location, and return false when memory runs out. */
bool api_import_kernel_location(const struct lttng_kernel_probe_location *location,
				struct probe_location *out);
bool api_import_user_location(const struct lttng_userspace_probe_location *location,
			      struct probe_location *out);

/* These return NULL when memory runs out. The file is not opened. */
struct lttng_kernel_probe_location *
api_export_kernel_location(const struct probe_location *location);
struct lttng_userspace_probe_location *
api_export_user_location(const struct probe_location *location);

/* The same in a listing. */
size_t api_user_location_room(const struct probe_location *location);
struct lttng_userspace_probe_location *api_list_user_location(const struct probe_location *location,
							      struct block *block);
