/*
 * One line defines an event and fires it, in C11 or C++11:
 *
 *	sillage_trace(shop, order, id, (price, cents / 100.0), (customer, c->name));
 *
 * That is the event shop:order. It has up to 32 fields, each a variable, which gives its own name,
 * a (name, expression) pair, or one of the markers below. A field takes the type of its value: an
 * integer, bool, enum, float, string (char *, std::string, std::string_view) or pointer. Fields are
 * evaluated only while the event is traced: once, and in no set order.
 *
 * Build with `pkg-config --cflags --libs sillage`. With SILLAGE_DISABLE defined, the macros leave
 * no code and need no library.
 */
#ifndef SILLAGE_TRACE_H
#define SILLAGE_TRACE_H

#pragma GCC system_header

#define sillage_trace(provider, event, ...) \
	SILLAGE_TRACE(SILLAGE_DEFAULT_LEVEL, #provider, #event, __VA_ARGS__)

/* The same with a log level, which is a constant. sillage_trace() has 13, just above SILLAGE_DEBUG.
 */
#define sillage_log(level, provider, event, ...) \
	SILLAGE_TRACE(level, #provider, #event, __VA_ARGS__)

enum {
	SILLAGE_EMERG,
	SILLAGE_ALERT,
	SILLAGE_CRIT,
	SILLAGE_ERR,
	SILLAGE_WARNING,
	SILLAGE_NOTICE,
	SILLAGE_INFO,
	SILLAGE_DEBUG = 14
};

/* Whether the event of that name is being traced, for work that only the event needs. */
#define sillage_enabled(provider, event) SILLAGE_ENABLED(#provider ":" #event)

/* An integer or a pointer, shown in hexadecimal. */
#define sillage_hex(name, ...) SILLAGE_MARKED(_SCALAR, name, SILLAGE_FIELD_HEX, (__VA_ARGS__))
/* `count` integers, floats or pointers. */
#define sillage_array(name, elements, count) \
	SILLAGE_MARKED(_SEQUENCE, name, array, NULL, (elements), (count))
/* `size` bytes of text, which need not end with a NUL. */
#define sillage_text(name, characters, size) \
	SILLAGE_MARKED(_SEQUENCE, name, text, NULL, (characters), (size))
/* `size` raw bytes. The media type is a string literal such as "image/jpeg", or NULL. */
#define sillage_blob(name, data, size, media_type) \
	SILLAGE_MARKED(_SEQUENCE, name, blob, media_type, (data), (size))

#if defined(SILLAGE_DISABLE)
#include <sillage/internal/disabled.h>
#elif defined(__cplusplus)
#include <sillage/internal/trace-cxx.h>
#else
#include <sillage/internal/trace-c.h>
#endif

#endif
