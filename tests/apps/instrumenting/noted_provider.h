/* No program has this provider: USDT tools need none. */
#pragma once

#include <lttng/tracepoint.h>

struct corner {
	int x, y;
};

TRACEPOINT_EVENT(walk, leap,
		 TP_ARGS(int, count, const char *, label, double, span, struct corner, to),
		 TP_FIELDS())
