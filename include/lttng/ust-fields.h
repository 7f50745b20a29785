/*
 * LTTng-UST's field macros. Each comes down to SILLAGE_UST_FIELD(), once or twice, which the
 * passes of <lttng/tracepoint-event.h> turn into a description, a member of the image or a value.
 */
#ifndef SILLAGE_LTTNG_UST_FIELDS_H
#define SILLAGE_LTTNG_UST_FIELDS_H

#pragma GCC system_header

#include <lttng/tracepoint.h>

#define lttng_ust_field_integer(...) SILLAGE_UST_NUMBER(0, NULL, __VA_ARGS__)
#define lttng_ust_field_integer_hex(...) SILLAGE_UST_NUMBER(SILLAGE_FIELD_HEX, NULL, __VA_ARGS__)
#define lttng_ust_field_integer_network(...) \
	SILLAGE_UST_NUMBER(SILLAGE_FIELD_BIG_ENDIAN, NULL, __VA_ARGS__)
#define lttng_ust_field_integer_network_hex(...) \
	SILLAGE_UST_NUMBER(SILLAGE_FIELD_BIG_ENDIAN | SILLAGE_FIELD_HEX, NULL, __VA_ARGS__)
#define lttng_ust_field_integer_nowrite(...) \
	SILLAGE_UST_NUMBER(SILLAGE_FIELD_NO_WRITE, NULL, __VA_ARGS__)

#define lttng_ust_field_float(...) SILLAGE_UST_NUMBER(0, NULL, __VA_ARGS__)
#define lttng_ust_field_float_nowrite(...) \
	SILLAGE_UST_NUMBER(SILLAGE_FIELD_NO_WRITE, NULL, __VA_ARGS__)

#define lttng_ust_field_enum(provider, name, ...) SILLAGE_UST_ENUM(0, provider, name, __VA_ARGS__)
#define lttng_ust_field_enum_nowrite(provider, name, ...) \
	SILLAGE_UST_ENUM(SILLAGE_FIELD_NO_WRITE, provider, name, __VA_ARGS__)

#define lttng_ust_field_string(...) SILLAGE_UST_STRING(0, __VA_ARGS__)
#define lttng_ust_field_string_nowrite(...) SILLAGE_UST_STRING(SILLAGE_FIELD_NO_WRITE, __VA_ARGS__)

#define lttng_ust_field_array(...) SILLAGE_UST_ARRAY(0, SILLAGE_TYPE_OF, NULL, __VA_ARGS__)
#define lttng_ust_field_array_hex(...) \
	SILLAGE_UST_ARRAY(SILLAGE_FIELD_HEX, SILLAGE_TYPE_OF, NULL, __VA_ARGS__)
#define lttng_ust_field_array_network(...) \
	SILLAGE_UST_ARRAY(SILLAGE_FIELD_BIG_ENDIAN, SILLAGE_TYPE_OF, NULL, __VA_ARGS__)
#define lttng_ust_field_array_network_hex(...)                                                 \
	SILLAGE_UST_ARRAY(SILLAGE_FIELD_BIG_ENDIAN | SILLAGE_FIELD_HEX, SILLAGE_TYPE_OF, NULL, \
			  __VA_ARGS__)
#define lttng_ust_field_array_nowrite(...) \
	SILLAGE_UST_ARRAY(SILLAGE_FIELD_NO_WRITE, SILLAGE_TYPE_OF, NULL, __VA_ARGS__)
#define lttng_ust_field_array_nowrite_hex(...)                                               \
	SILLAGE_UST_ARRAY(SILLAGE_FIELD_NO_WRITE | SILLAGE_FIELD_HEX, SILLAGE_TYPE_OF, NULL, \
			  __VA_ARGS__)
#define lttng_ust_field_array_network_nowrite(...)                                            \
	SILLAGE_UST_ARRAY(SILLAGE_FIELD_BIG_ENDIAN | SILLAGE_FIELD_NO_WRITE, SILLAGE_TYPE_OF, \
			  NULL, __VA_ARGS__)
#define lttng_ust_field_array_network_nowrite_hex(...)                                           \
	SILLAGE_UST_ARRAY(SILLAGE_FIELD_BIG_ENDIAN | SILLAGE_FIELD_NO_WRITE | SILLAGE_FIELD_HEX, \
			  SILLAGE_TYPE_OF, NULL, __VA_ARGS__)
#define lttng_ust_field_array_text(...) SILLAGE_UST_ARRAY(0, SILLAGE_UST_TEXT, NULL, __VA_ARGS__)
#define lttng_ust_field_array_text_nowrite(...) \
	SILLAGE_UST_ARRAY(SILLAGE_FIELD_NO_WRITE, SILLAGE_UST_TEXT, NULL, __VA_ARGS__)

#define lttng_ust_field_sequence(...) SILLAGE_UST_SEQUENCE(0, SILLAGE_TYPE_OF, NULL, __VA_ARGS__)
#define lttng_ust_field_sequence_hex(...) \
	SILLAGE_UST_SEQUENCE(SILLAGE_FIELD_HEX, SILLAGE_TYPE_OF, NULL, __VA_ARGS__)
#define lttng_ust_field_sequence_network(...) \
	SILLAGE_UST_SEQUENCE(SILLAGE_FIELD_BIG_ENDIAN, SILLAGE_TYPE_OF, NULL, __VA_ARGS__)
#define lttng_ust_field_sequence_network_hex(...)                                                 \
	SILLAGE_UST_SEQUENCE(SILLAGE_FIELD_BIG_ENDIAN | SILLAGE_FIELD_HEX, SILLAGE_TYPE_OF, NULL, \
			     __VA_ARGS__)
#define lttng_ust_field_sequence_nowrite(...) \
	SILLAGE_UST_SEQUENCE(SILLAGE_FIELD_NO_WRITE, SILLAGE_TYPE_OF, NULL, __VA_ARGS__)
#define lttng_ust_field_sequence_nowrite_hex(...)                                               \
	SILLAGE_UST_SEQUENCE(SILLAGE_FIELD_NO_WRITE | SILLAGE_FIELD_HEX, SILLAGE_TYPE_OF, NULL, \
			     __VA_ARGS__)
#define lttng_ust_field_sequence_network_nowrite(...)                                            \
	SILLAGE_UST_SEQUENCE(SILLAGE_FIELD_BIG_ENDIAN | SILLAGE_FIELD_NO_WRITE, SILLAGE_TYPE_OF, \
			     NULL, __VA_ARGS__)
#define lttng_ust_field_sequence_network_nowrite_hex(...)                        \
	SILLAGE_UST_SEQUENCE(SILLAGE_FIELD_BIG_ENDIAN | SILLAGE_FIELD_NO_WRITE | \
				     SILLAGE_FIELD_HEX,                          \
			     SILLAGE_TYPE_OF, NULL, __VA_ARGS__)
#define lttng_ust_field_sequence_text(...) \
	SILLAGE_UST_SEQUENCE(0, SILLAGE_UST_TEXT, NULL, __VA_ARGS__)
#define lttng_ust_field_sequence_text_nowrite(...) \
	SILLAGE_UST_SEQUENCE(SILLAGE_FIELD_NO_WRITE, SILLAGE_UST_TEXT, NULL, __VA_ARGS__)

#define lttng_ust_field_fixed_length_blob(name, data, count, media) \
	SILLAGE_UST_ARRAY(0, SILLAGE_UST_BLOB, media, char, name, data, count)
#define lttng_ust_field_fixed_length_blob_nowrite(name, data, count, media) \
	SILLAGE_UST_ARRAY(SILLAGE_FIELD_NO_WRITE, SILLAGE_UST_BLOB, media, char, name, data, count)

#define lttng_ust_field_variable_length_blob(name, data, count_type, count, media) \
	SILLAGE_UST_SEQUENCE(0, SILLAGE_UST_BLOB, media, char, name, data, count_type, count)
#define lttng_ust_field_variable_length_blob_nowrite(name, data, count_type, count, media)      \
	SILLAGE_UST_SEQUENCE(SILLAGE_FIELD_NO_WRITE, SILLAGE_UST_BLOB, media, char, name, data, \
			     count_type, count)

#define lttng_ust_field_unused(value)
#define lttng_ust_field_unused_nowrite(value)

#define lttng_ust_field_enum_value(label, value) lttng_ust_field_enum_range(label, value, value)
#define lttng_ust_field_enum_range(label, first, last) \
	{ label, (uint64_t)(first), (uint64_t)(last), 0 },
#define lttng_ust_field_enum_auto(label) { label, 0, 0, 1 },

#if LTTNG_UST_COMPAT_API(0)
#define ctf_integer lttng_ust_field_integer
#define ctf_integer_hex lttng_ust_field_integer_hex
#define ctf_integer_network lttng_ust_field_integer_network
#define ctf_integer_network_hex lttng_ust_field_integer_network_hex
#define ctf_integer_nowrite lttng_ust_field_integer_nowrite
#define ctf_float lttng_ust_field_float
#define ctf_float_nowrite lttng_ust_field_float_nowrite
#define ctf_enum lttng_ust_field_enum
#define ctf_enum_nowrite lttng_ust_field_enum_nowrite
#define ctf_string lttng_ust_field_string
#define ctf_string_nowrite lttng_ust_field_string_nowrite
#define ctf_array lttng_ust_field_array
#define ctf_array_hex lttng_ust_field_array_hex
#define ctf_array_network lttng_ust_field_array_network
#define ctf_array_network_hex lttng_ust_field_array_network_hex
#define ctf_array_nowrite lttng_ust_field_array_nowrite
#define ctf_array_nowrite_hex lttng_ust_field_array_nowrite_hex
#define ctf_array_network_nowrite lttng_ust_field_array_network_nowrite
#define ctf_array_network_nowrite_hex lttng_ust_field_array_network_nowrite_hex
#define ctf_array_text lttng_ust_field_array_text
#define ctf_array_text_nowrite lttng_ust_field_array_text_nowrite
#define ctf_sequence lttng_ust_field_sequence
#define ctf_sequence_hex lttng_ust_field_sequence_hex
#define ctf_sequence_network lttng_ust_field_sequence_network
#define ctf_sequence_network_hex lttng_ust_field_sequence_network_hex
#define ctf_sequence_nowrite lttng_ust_field_sequence_nowrite
#define ctf_sequence_nowrite_hex lttng_ust_field_sequence_nowrite_hex
#define ctf_sequence_network_nowrite lttng_ust_field_sequence_network_nowrite
#define ctf_sequence_network_nowrite_hex lttng_ust_field_sequence_network_nowrite_hex
#define ctf_sequence_text lttng_ust_field_sequence_text
#define ctf_sequence_text_nowrite lttng_ust_field_sequence_text_nowrite
#define ctf_unused lttng_ust_field_unused
#define ctf_unused_nowrite lttng_ust_field_unused_nowrite
#define ctf_enum_value lttng_ust_field_enum_value
#define ctf_enum_range lttng_ust_field_enum_range
#define ctf_enum_auto lttng_ust_field_enum_auto
#endif

/* The rest is not for programs. */

#define SILLAGE_UST_TEXT(type) (sizeof(type) == 1 ? +SILLAGE_TYPE_TEXT : +SILLAGE_TYPE_OF(type))
#define SILLAGE_UST_BLOB(type) SILLAGE_TYPE_BLOB

#define SILLAGE_UST_NUMBER(flags, entries, type, name, value)                                      \
	SILLAGE_UST_CHECK(sizeof(type) <= 8, "field " #name " is wider than 64 bits")              \
	SILLAGE_UST_FIELD(type, (type)(value), #name, SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_OF(type), \
			  sizeof(type), flags, 0, NULL, entries)

#define SILLAGE_UST_ENUM(flags, provider, name, ...) \
	SILLAGE_UST_NUMBER(flags, SILLAGE_UST_ID(enum, provider, name), __VA_ARGS__)

#define SILLAGE_UST_STRING(flags, name, value)                                                   \
	SILLAGE_UST_FIELD(const char *, (value), #name, SILLAGE_SHAPE_STRING, SILLAGE_TYPE_TEXT, \
			  1, flags, 0, NULL, NULL)

#define SILLAGE_UST_ELEMENTS(shape, flags, type_of, media, type, name, data, count)               \
	SILLAGE_UST_CHECK(sizeof(type) <= 8,                                                      \
			  "the elements of field " #name " are wider than 64 bits")               \
	SILLAGE_UST_FIELD(const void *, (data), #name, shape, type_of(type), sizeof(type), flags, \
			  count, media, NULL)

#define SILLAGE_UST_ARRAY(...) SILLAGE_UST_ELEMENTS(SILLAGE_SHAPE_ARRAY, __VA_ARGS__)

#define SILLAGE_UST_SEQUENCE(flags, type_of, media, type, name, data, count_type, count)       \
	SILLAGE_UST_CHECK(SILLAGE_TYPE_OF(count_type) == SILLAGE_TYPE_UNSIGNED,                \
			  "the length of field " #name " needs an unsigned type")              \
	SILLAGE_UST_NUMBER((flags)&SILLAGE_FIELD_NO_WRITE, NULL, count_type, _##name##_length, \
			   count)                                                              \
	SILLAGE_UST_ELEMENTS(SILLAGE_SHAPE_SEQUENCE, flags, type_of, media, type, name, data, 0)

#endif
