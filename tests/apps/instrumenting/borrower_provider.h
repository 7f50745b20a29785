#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER borrower

#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "borrower_provider.h"

#if !defined(BORROWER_PROVIDER_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define BORROWER_PROVIDER_H

#include <lttng/tracepoint.h>

LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(fields, change, borrower, moved, LTTNG_UST_TP_ARGS(int, state))

#endif

#include <lttng/tracepoint-event.h>
