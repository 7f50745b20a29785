/* Capture descriptors, which the API holds as trees and the model as text. */
#pragma once

#include <lttng/lttng.h>

#include "base/buffer.h"

void api_write_expression(const struct lttng_event_expr *expression, struct buffer *out);
/* From the canonical text; NULL when memory runs out. */
struct lttng_event_expr *api_read_expression(const char *text);
