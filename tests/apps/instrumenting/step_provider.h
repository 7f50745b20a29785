/* A provider in version 0 of the API. */
#undef TRACEPOINT_PROVIDER
#define TRACEPOINT_PROVIDER walk

#undef TRACEPOINT_INCLUDE
#define TRACEPOINT_INCLUDE "step_provider.h"

#if !defined(STEP_PROVIDER_H) || defined(TRACEPOINT_HEADER_MULTI_READ)
#define STEP_PROVIDER_H

#include <lttng/tracepoint.h>

#ifndef ORIGIN
#define ORIGIN 0
#endif
#ifndef LABEL_TYPE
#define LABEL_TYPE const char *
#endif

/* clang-format off */
TRACEPOINT_EVENT_CLASS(walk, labelled,
	TP_ARGS(LABEL_TYPE, label, bool, spare),
	TP_FIELDS(
		ctf_string(label, (const char *)label)
		ctf_integer(int, origin, ORIGIN)
		ctf_unused(spare)
	)
)
/* clang-format on */
TRACEPOINT_EVENT_INSTANCE(walk, labelled, step, TP_ARGS(LABEL_TYPE, label, bool, spare))
TRACEPOINT_LOGLEVEL(walk, step, TRACE_INFO)

#endif

#include <lttng/tracepoint-event.h>
