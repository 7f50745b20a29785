/* The events of the benchmark, in LTTng's macros: both tracers compile this same file. */
#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER bench

#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "events.h"

#if !defined(BENCH_EVENTS_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define BENCH_EVENTS_H

#include <lttng/tracepoint.h>
#include <stdint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(bench, numbers,
	LTTNG_UST_TP_ARGS(long, count, int, status),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(long, count, count)
		lttng_ust_field_integer(int, status, status)))

LTTNG_UST_TRACEPOINT_EVENT(bench, string,
	LTTNG_UST_TP_ARGS(const char *, text),
	LTTNG_UST_TP_FIELDS(lttng_ust_field_string(text, text)))

#ifdef HAS_BLOBS
LTTNG_UST_TRACEPOINT_EVENT(bench, blob,
	LTTNG_UST_TP_ARGS(const uint8_t *, data, size_t, size),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_variable_length_blob(data, data, size_t, size, "image/jpeg")))
#else
LTTNG_UST_TRACEPOINT_EVENT(bench, blob,
	LTTNG_UST_TP_ARGS(const uint8_t *, data, size_t, size),
	LTTNG_UST_TP_FIELDS(lttng_ust_field_sequence(uint8_t, data, data, size_t, size)))
#endif
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
