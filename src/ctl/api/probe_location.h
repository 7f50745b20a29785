/* Where a probe of the kernel domain goes: in the kernel, or in a program's file. */
#pragma once

#include <lttng/lttng.h>

/* These return NULL when memory runs out, or when the file is gone. */
struct lttng_kernel_probe_location *
api_copy_kernel_location(const struct lttng_kernel_probe_location *location);
struct lttng_userspace_probe_location *
api_copy_user_location(const struct lttng_userspace_probe_location *location);
