/*
 * LTTng-UST's tracepoints. A provider's header is read once for its sites, by every file that
 * fires them; <lttng/tracepoint-event.h> then reads it again, in passes, to make the provider.
 * In each pass the LTTNG_UST_TRACEPOINT_* macros stand for those of that pass:
 * SILLAGE_UST_<PASS>_*.
 */
#pragma GCC system_header

#ifndef SILLAGE_LTTNG_TRACEPOINT_H
#define SILLAGE_LTTNG_TRACEPOINT_H

#include <lttng/ust-api-compat.h>
#include <sillage/internal/common.h>

/* LTTng's header brings these in, and sources have come to rely on it. */
#include <assert.h>
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/types.h>
#include <unistd.h>

#define lttng_ust_tracepoint(provider, name, ...)                             \
	do {                                                                  \
		if (lttng_ust_tracepoint_enabled(provider, name))             \
			lttng_ust_do_tracepoint(provider, name, __VA_ARGS__); \
	} while (0)
#define lttng_ust_tracepoint_enabled(provider, name) SILLAGE_UST_ID(enabled, provider, name)()
#define lttng_ust_do_tracepoint(provider, name, ...) \
	SILLAGE_UST_ID(call, provider, name)(__VA_ARGS__)

#define LTTNG_UST_TP_ARGS(...) __VA_ARGS__
#define LTTNG_UST_TP_FIELDS(...) __VA_ARGS__
#define LTTNG_UST_TP_ENUM_VALUES(...) __VA_ARGS__

#define LTTNG_UST_TRACEPOINT_EVENT(provider, name, arguments, ...) \
	SILLAGE_UST_IN_PASS(_CLASS)                                \
	(provider, name, static inline, (arguments), __VA_ARGS__)  \
		SILLAGE_UST_IN_PASS(_INSTANCE)(provider, name, provider, name, (arguments))
#define LTTNG_UST_TRACEPOINT_EVENT_CLASS(provider, name, arguments, ...) \
	SILLAGE_UST_IN_PASS(_CLASS)(provider, name, SILLAGE_UST_SHARED, (arguments), __VA_ARGS__)
#define LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(class_provider, class_name, provider, name, ...) \
	SILLAGE_UST_IN_PASS(_INSTANCE)(class_provider, class_name, provider, name, (__VA_ARGS__))
#define LTTNG_UST_TRACEPOINT_ENUM(provider, name, ...) \
	SILLAGE_UST_IN_PASS(_ENUM)(provider, name, __VA_ARGS__)
#define LTTNG_UST_TRACEPOINT_LOGLEVEL(provider, name, value) \
	SILLAGE_UST_IN_PASS(_SET)(provider, name, level, value)
#define LTTNG_UST_TRACEPOINT_MODEL_EMF_URI(provider, name, value) \
	SILLAGE_UST_IN_PASS(_SET)(provider, name, model_uri, value)

enum {
	LTTNG_UST_TRACEPOINT_LOGLEVEL_EMERG,
	LTTNG_UST_TRACEPOINT_LOGLEVEL_ALERT,
	LTTNG_UST_TRACEPOINT_LOGLEVEL_CRIT,
	LTTNG_UST_TRACEPOINT_LOGLEVEL_ERR,
	LTTNG_UST_TRACEPOINT_LOGLEVEL_WARNING,
	LTTNG_UST_TRACEPOINT_LOGLEVEL_NOTICE,
	LTTNG_UST_TRACEPOINT_LOGLEVEL_INFO,
	LTTNG_UST_TRACEPOINT_LOGLEVEL_DEBUG_SYSTEM,
	LTTNG_UST_TRACEPOINT_LOGLEVEL_DEBUG_PROGRAM,
	LTTNG_UST_TRACEPOINT_LOGLEVEL_DEBUG_PROCESS,
	LTTNG_UST_TRACEPOINT_LOGLEVEL_DEBUG_MODULE,
	LTTNG_UST_TRACEPOINT_LOGLEVEL_DEBUG_UNIT,
	LTTNG_UST_TRACEPOINT_LOGLEVEL_DEBUG_FUNCTION,
	LTTNG_UST_TRACEPOINT_LOGLEVEL_DEBUG_LINE,
	LTTNG_UST_TRACEPOINT_LOGLEVEL_DEBUG
};

#if LTTNG_UST_COMPAT_API(0)
#define tracepoint lttng_ust_tracepoint
#define tracepoint_enabled lttng_ust_tracepoint_enabled
#define do_tracepoint lttng_ust_do_tracepoint
#define TP_ARGS LTTNG_UST_TP_ARGS
#define TP_FIELDS LTTNG_UST_TP_FIELDS
#define TP_ENUM_VALUES LTTNG_UST_TP_ENUM_VALUES
#define TRACEPOINT_EVENT LTTNG_UST_TRACEPOINT_EVENT
#define TRACEPOINT_EVENT_CLASS LTTNG_UST_TRACEPOINT_EVENT_CLASS
#define TRACEPOINT_EVENT_INSTANCE(provider, class_name, name, ...) \
	LTTNG_UST_TRACEPOINT_EVENT_INSTANCE(provider, class_name, provider, name, __VA_ARGS__)
#define TRACEPOINT_ENUM LTTNG_UST_TRACEPOINT_ENUM
#define TRACEPOINT_LOGLEVEL LTTNG_UST_TRACEPOINT_LOGLEVEL
#define TRACEPOINT_MODEL_EMF_URI LTTNG_UST_TRACEPOINT_MODEL_EMF_URI
#define TRACE_EMERG LTTNG_UST_TRACEPOINT_LOGLEVEL_EMERG
#define TRACE_ALERT LTTNG_UST_TRACEPOINT_LOGLEVEL_ALERT
#define TRACE_CRIT LTTNG_UST_TRACEPOINT_LOGLEVEL_CRIT
#define TRACE_ERR LTTNG_UST_TRACEPOINT_LOGLEVEL_ERR
#define TRACE_WARNING LTTNG_UST_TRACEPOINT_LOGLEVEL_WARNING
#define TRACE_NOTICE LTTNG_UST_TRACEPOINT_LOGLEVEL_NOTICE
#define TRACE_INFO LTTNG_UST_TRACEPOINT_LOGLEVEL_INFO
#define TRACE_DEBUG_SYSTEM LTTNG_UST_TRACEPOINT_LOGLEVEL_DEBUG_SYSTEM
#define TRACE_DEBUG_PROGRAM LTTNG_UST_TRACEPOINT_LOGLEVEL_DEBUG_PROGRAM
#define TRACE_DEBUG_PROCESS LTTNG_UST_TRACEPOINT_LOGLEVEL_DEBUG_PROCESS
#define TRACE_DEBUG_MODULE LTTNG_UST_TRACEPOINT_LOGLEVEL_DEBUG_MODULE
#define TRACE_DEBUG_UNIT LTTNG_UST_TRACEPOINT_LOGLEVEL_DEBUG_UNIT
#define TRACE_DEBUG_FUNCTION LTTNG_UST_TRACEPOINT_LOGLEVEL_DEBUG_FUNCTION
#define TRACE_DEBUG_LINE LTTNG_UST_TRACEPOINT_LOGLEVEL_DEBUG_LINE
#define TRACE_DEBUG LTTNG_UST_TRACEPOINT_LOGLEVEL_DEBUG
#endif

/* The rest is not for programs. */

#define SILLAGE_UST_ID(kind, provider, name) sillage_ust_##kind##_##provider##___##name
#define SILLAGE_UST_NAME(provider, name) #provider ":" #name
#define SILLAGE_UST_IN_PASS(macro) SILLAGE_JOIN(SILLAGE_UST_PASS, macro)

/* These take a tracepoint's (type, name, type, name...), or () or (void). */
#define SILLAGE_UST_PARAMETERS(...) SILLAGE_UST_PAIRS(SILLAGE_UST_PARAMETER, void, __VA_ARGS__)
#define SILLAGE_UST_ARGUMENTS(...) SILLAGE_UST_PAIRS(SILLAGE_UST_ARGUMENT, , __VA_ARGS__)
#define SILLAGE_UST_PARAMETER(type, name) type name SILLAGE_UNUSED
#define SILLAGE_UST_ARGUMENT(type, name) name

/* clang-format off */
#define SILLAGE_UST_PAIRS(f, none, ...) \
	SILLAGE_JOIN(SILLAGE_UST_PAIRS_, SILLAGE_UST_COUNT(__VA_ARGS__, \
		10, ODD, 9, ODD, 8, ODD, 7, ODD, 6, ODD, 5, ODD, 4, ODD, 3, ODD, 2, ODD, 1, 0, )) \
	(f, none, __VA_ARGS__)
#define SILLAGE_UST_COUNT(a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, count, ...) count
#define SILLAGE_UST_PAIRS_ODD(...) _Pragma("GCC error \"each argument needs a type and a name\"")
#define SILLAGE_UST_PAIRS_0(f, none, nothing) none
#define SILLAGE_UST_PAIRS_1(f, none, t, n) f(t, n)
#define SILLAGE_UST_PAIRS_2(f, none, t, n, ...) f(t, n), SILLAGE_UST_PAIRS_1(f, , __VA_ARGS__)
#define SILLAGE_UST_PAIRS_3(f, none, t, n, ...) f(t, n), SILLAGE_UST_PAIRS_2(f, , __VA_ARGS__)
#define SILLAGE_UST_PAIRS_4(f, none, t, n, ...) f(t, n), SILLAGE_UST_PAIRS_3(f, , __VA_ARGS__)
#define SILLAGE_UST_PAIRS_5(f, none, t, n, ...) f(t, n), SILLAGE_UST_PAIRS_4(f, , __VA_ARGS__)
#define SILLAGE_UST_PAIRS_6(f, none, t, n, ...) f(t, n), SILLAGE_UST_PAIRS_5(f, , __VA_ARGS__)
#define SILLAGE_UST_PAIRS_7(f, none, t, n, ...) f(t, n), SILLAGE_UST_PAIRS_6(f, , __VA_ARGS__)
#define SILLAGE_UST_PAIRS_8(f, none, t, n, ...) f(t, n), SILLAGE_UST_PAIRS_7(f, , __VA_ARGS__)
#define SILLAGE_UST_PAIRS_9(f, none, t, n, ...) f(t, n), SILLAGE_UST_PAIRS_8(f, , __VA_ARGS__)
#define SILLAGE_UST_PAIRS_10(f, none, t, n, ...) f(t, n), SILLAGE_UST_PAIRS_9(f, , __VA_ARGS__)
/* clang-format on */

/* The first reading. */
#define SILLAGE_UST_PASS SILLAGE_UST_SITES
#include <lttng/ust-sites.h>

#endif

/* A file may change the options below between one provider's header and the next. */

#if LTTNG_UST_COMPAT_API(0) && defined(TRACEPOINT_DEFINE) && !defined(LTTNG_UST_TRACEPOINT_DEFINE)
#define LTTNG_UST_TRACEPOINT_DEFINE
#endif

#undef SILLAGE_UST_SITE_VISIBILITY
#ifdef LTTNG_UST_TRACEPOINT_HIDDEN_DEFINITION
#define SILLAGE_UST_SITE_VISIBILITY SILLAGE_HIDDEN
#else
#define SILLAGE_UST_SITE_VISIBILITY __attribute__((visibility("default")))
#endif

#undef SILLAGE_UST_PROVIDER_VISIBILITY
#undef SILLAGE_UST_SHARED
#ifdef LTTNG_UST_TRACEPOINT_PROVIDER_HIDDEN_DEFINITION
#define SILLAGE_UST_PROVIDER_VISIBILITY SILLAGE_HIDDEN
#define SILLAGE_UST_SHARED SILLAGE_HIDDEN
#else
#define SILLAGE_UST_PROVIDER_VISIBILITY __attribute__((visibility("default")))
#define SILLAGE_UST_SHARED __attribute__((visibility("protected")))
#endif

#undef SILLAGE_UST_LINK_TO
#if defined(LTTNG_UST_TRACEPOINT_PROBE_DYNAMIC_LINKAGE) || \
	(LTTNG_UST_COMPAT_API(0) && defined(TRACEPOINT_PROBE_DYNAMIC_LINKAGE))
#define SILLAGE_UST_LINK_TO(symbol) NULL
#else
#define SILLAGE_UST_LINK_TO(symbol) &symbol
#endif

#undef SILLAGE_UST_DEFINE_SITE
#ifdef LTTNG_UST_TRACEPOINT_DEFINE
#define SILLAGE_UST_DEFINE_SITE(site, provider, name, arguments)                               \
	SILLAGE_EXTERN_C char sillage_ust_provider_##provider SILLAGE_UST_PROVIDER_VISIBILITY; \
	struct sillage_site site =                                                             \
		SILLAGE_IDLE_SITE(site, SILLAGE_UST_NAME(provider, name), #arguments,          \
				  SILLAGE_UST_LINK_TO(sillage_ust_provider_##provider));       \
	static struct sillage_site *SILLAGE_UST_ID(entry, provider, name)                      \
		SILLAGE_LISTED(sillage_sites) = &site;
#include <sillage/internal/sites.h>
#else
#define SILLAGE_UST_DEFINE_SITE(...)
#endif
