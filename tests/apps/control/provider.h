#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER client
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "./provider.h"

#if !defined(CLIENT_PROVIDER_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define CLIENT_PROVIDER_H

#include <lttng/tracepoint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_ENUM(client, parity,
	LTTNG_UST_TP_ENUM_VALUES(
		lttng_ust_field_enum_value("even", 0)
		lttng_ust_field_enum_value("odd", 1)))

LTTNG_UST_TRACEPOINT_EVENT(client, step,
	LTTNG_UST_TP_ARGS(int, number),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(int, number, number)
		lttng_ust_field_integer_nowrite(int, negated, -number)
		lttng_ust_field_float(double, half, number / 2.0)
		lttng_ust_field_string(text, "walking")
		lttng_ust_field_enum(client, parity, unsigned int, parity, number % 2)
		lttng_ust_field_array(int, digits, ((const int[]){ 3, -1, 4 }), 3)))
LTTNG_UST_TRACEPOINT_LOGLEVEL(client, step, LTTNG_UST_TRACEPOINT_LOGLEVEL_INFO)

LTTNG_UST_TRACEPOINT_EVENT(client, rest, LTTNG_UST_TP_ARGS(), LTTNG_UST_TP_FIELDS())
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
