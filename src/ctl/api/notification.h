#pragma once

#include <lttng/lttng.h>

#include "model/notification.h"

/* Takes over a notification that has a trigger, and zeroes it. NULL when memory runs out. */
struct lttng_notification *api_export_notification(struct notification *notification);
