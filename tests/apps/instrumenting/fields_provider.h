#undef LTTNG_UST_TRACEPOINT_PROVIDER
#define LTTNG_UST_TRACEPOINT_PROVIDER fields

#undef LTTNG_UST_TRACEPOINT_INCLUDE
#define LTTNG_UST_TRACEPOINT_INCLUDE "fields_provider.h"

#if !defined(FIELDS_PROVIDER_H) || defined(LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ)
#define FIELDS_PROVIDER_H

#include <lttng/tracepoint.h>

/* clang-format off */
LTTNG_UST_TRACEPOINT_EVENT(fields, none, LTTNG_UST_TP_ARGS(), LTTNG_UST_TP_FIELDS())

LTTNG_UST_TRACEPOINT_EVENT(fields, scalars,
	LTTNG_UST_TP_ARGS(int, number, uint16_t, port, double, real, const char *, text, bool, flag),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(int8_t, narrow, number)
		lttng_ust_field_integer_hex(void *, pointer, (void *)0x10)
		lttng_ust_field_integer_network(uint16_t, port, port)
		lttng_ust_field_integer_network_hex(uint16_t, port_hex, port)
		lttng_ust_field_integer_nowrite(int, hidden, number)
		lttng_ust_field_float(float, single, real)
		lttng_ust_field_float_nowrite(double, hidden_real, real)
		lttng_ust_field_float(double, real, real)
		lttng_ust_field_string_nowrite(hidden_text, text)
		lttng_ust_field_string(text, text)
		lttng_ust_field_integer(bool, flag, flag)
	)
)
LTTNG_UST_TRACEPOINT_LOGLEVEL(fields, scalars, LTTNG_UST_TRACEPOINT_LOGLEVEL_WARNING)
LTTNG_UST_TRACEPOINT_MODEL_EMF_URI(fields, scalars, "urn:model")

LTTNG_UST_TRACEPOINT_EVENT(fields, arrays,
	LTTNG_UST_TP_ARGS(const uint16_t *, host, const uint16_t *, network),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_array(uint16_t, plain, host, 2)
		lttng_ust_field_array_hex(uint16_t, hex, host, 1)
		lttng_ust_field_array_network(uint16_t, net, network, 1)
		lttng_ust_field_array_network_hex(uint16_t, net_hex, network, 1)
		lttng_ust_field_array_nowrite(uint16_t, a, host, 2)
		lttng_ust_field_array_nowrite_hex(uint16_t, b, host, 2)
		lttng_ust_field_array_network_nowrite(uint16_t, c, network, 1)
		lttng_ust_field_array_network_nowrite_hex(uint16_t, d, network, 1)
		lttng_ust_field_array_text_nowrite(char, e, "abcdef", 3)
		lttng_ust_field_array_text(char, text, "abcdef", 3)
	)
)

LTTNG_UST_TRACEPOINT_EVENT(fields, sequences,
	LTTNG_UST_TP_ARGS(const uint16_t *, host, const uint16_t *, network, size_t, count),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_sequence(uint16_t, plain, host, size_t, count)
		lttng_ust_field_sequence_hex(uint16_t, hex, host, uint8_t, 1)
		lttng_ust_field_sequence_network(uint16_t, net, network, uint16_t, 1)
		lttng_ust_field_sequence_network_hex(uint16_t, net_hex, network, uint32_t, 1)
		lttng_ust_field_sequence_nowrite(uint16_t, a, host, size_t, count)
		lttng_ust_field_sequence_nowrite_hex(uint16_t, b, host, size_t, count)
		lttng_ust_field_sequence_network_nowrite(uint16_t, c, network, size_t, 1)
		lttng_ust_field_sequence_network_nowrite_hex(uint16_t, d, network, size_t, 1)
		lttng_ust_field_sequence_text_nowrite(char, e, "abcdef", size_t, count)
		lttng_ust_field_sequence_text(char, text, "abcdef", size_t, count)
	)
)

LTTNG_UST_TRACEPOINT_EVENT(fields, blobs,
	LTTNG_UST_TP_ARGS(const void *, data, int, spare),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_fixed_length_blob(fixed, data, 2, "image/png")
		lttng_ust_field_fixed_length_blob_nowrite(a, data, 2, NULL)
		lttng_ust_field_variable_length_blob_nowrite(b, data, size_t, 2, NULL)
		lttng_ust_field_variable_length_blob(variable, data, uint8_t, 1, NULL)
		lttng_ust_field_unused(spare)
		lttng_ust_field_unused_nowrite(spare)
	)
)

LTTNG_UST_TRACEPOINT_ENUM(fields, state,
	LTTNG_UST_TP_ENUM_VALUES(
		lttng_ust_field_enum_auto("zero")
		lttng_ust_field_enum_value("failed", -1)
		lttng_ust_field_enum_range("busy", 10, 19)
		lttng_ust_field_enum_auto("twenty")
	)
)

LTTNG_UST_TRACEPOINT_EVENT_CLASS(fields, change,
	LTTNG_UST_TP_ARGS(int, state),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_enum_nowrite(fields, state, int, hidden, state)
		lttng_ust_field_enum(fields, state, int, state, state)
	)
)
LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(fields, change, fields, enter, LTTNG_UST_TP_ARGS(int, state))
LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(fields, change, fields, leave, LTTNG_UST_TP_ARGS(int, last))

LTTNG_UST_TRACEPOINT_EVENT(fields, ten,
	LTTNG_UST_TP_ARGS(int, a, int, b, int, c, int, d, int, e, int, f, int, g, int, h, int, i,
			  int *, evaluations),
	LTTNG_UST_TP_FIELDS(
		lttng_ust_field_integer(int, sum, a + b + c + d + e + f + g + h + i)
		lttng_ust_field_string(once, ++*evaluations == 1 ? "yes" : "no")
	)
)
/* clang-format on */

#endif

#include <lttng/tracepoint-event.h>
