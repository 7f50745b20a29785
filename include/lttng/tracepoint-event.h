/*
 * Ends a provider's header. In the file that defines LTTNG_UST_TRACEPOINT_CREATE_PROBES, it makes
 * the provider by reading that header again, once for each pass of <lttng/ust-passes.h>.
 */
#pragma GCC system_header

#include <lttng/ust-api-compat.h>

#if defined(LTTNG_UST_TRACEPOINT_CREATE_PROBES) || \
	(LTTNG_UST_COMPAT_API(0) && defined(TRACEPOINT_CREATE_PROBES))

#include <lttng/ust-passes.h>

/* The header includes this file each time that it is read. */
#undef LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ

#if LTTNG_UST_COMPAT_API(0)
#undef TRACEPOINT_CREATE_PROBES
#define TRACEPOINT_HEADER_MULTI_READ
#if defined(TRACEPOINT_INCLUDE) && !defined(LTTNG_UST_TRACEPOINT_INCLUDE)
#define LTTNG_UST_TRACEPOINT_INCLUDE TRACEPOINT_INCLUDE
#endif
#if defined(TRACEPOINT_PROVIDER) && !defined(LTTNG_UST_TRACEPOINT_PROVIDER)
#define LTTNG_UST_TRACEPOINT_PROVIDER TRACEPOINT_PROVIDER
#endif
#if defined(TP_IP_PARAM) && !defined(LTTNG_UST_TP_IP_PARAM)
#define LTTNG_UST_TP_IP_PARAM TP_IP_PARAM
#endif
#endif

#undef SILLAGE_UST_CALLER
#ifdef LTTNG_UST_TP_IP_PARAM
#define SILLAGE_UST_CALLER (LTTNG_UST_TP_IP_PARAM)
#else
#define SILLAGE_UST_CALLER sillage_caller
#endif

#undef SILLAGE_UST_PASS
#define SILLAGE_UST_PASS SILLAGE_UST_TYPES
#include LTTNG_UST_TRACEPOINT_INCLUDE

#ifdef __cplusplus
extern "C" {
#endif

#undef SILLAGE_UST_PASS
#define SILLAGE_UST_PASS SILLAGE_UST_DESCRIPTIONS
#include LTTNG_UST_TRACEPOINT_INCLUDE

#undef SILLAGE_UST_PASS
#define SILLAGE_UST_PASS SILLAGE_UST_WRITERS
#include LTTNG_UST_TRACEPOINT_INCLUDE

#undef SILLAGE_UST_PASS
#define SILLAGE_UST_PASS SILLAGE_UST_EVENTS
#include LTTNG_UST_TRACEPOINT_INCLUDE

#ifdef __cplusplus
}
#endif

#undef SILLAGE_UST_PASS
#define SILLAGE_UST_PASS SILLAGE_UST_LIST
static struct sillage_event *const SILLAGE_UST_OWN(events)[] = {
#include LTTNG_UST_TRACEPOINT_INCLUDE
	NULL
};

static struct sillage_provider SILLAGE_UST_OWN(registration) = {
	SILLAGE_ABI,
	SILLAGE_UST_OWN(events),
	SILLAGE_UST_OWN(events) + sizeof(SILLAGE_UST_OWN(events)) / sizeof(void *),
	{ NULL },
	&sillage_this_object,
};

/* What sites refer to, unless they ask for dynamic linkage. */
SILLAGE_EXTERN_C char SILLAGE_UST_OWN(provider) SILLAGE_UST_PROVIDER_VISIBILITY;
char SILLAGE_UST_OWN(provider) = 0;

#undef SILLAGE_UST_PASS
#define SILLAGE_UST_PASS SILLAGE_UST_SETUP
SILLAGE_CONSTRUCTOR SILLAGE_UST_OWN(open)(void)
{
#include LTTNG_UST_TRACEPOINT_INCLUDE
	sillage_register(&SILLAGE_UST_OWN(registration));
}

SILLAGE_DESTRUCTOR SILLAGE_UST_OWN(close)(void)
{
	sillage_unregister(&SILLAGE_UST_OWN(registration));
}

/* Ready for the next provider's header. */
#undef SILLAGE_UST_PASS
#define SILLAGE_UST_PASS SILLAGE_UST_SITES
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#undef LTTNG_UST_TRACEPOINT_HEADER_MULTI_READ
#undef LTTNG_UST_TRACEPOINT_INCLUDE
#if LTTNG_UST_COMPAT_API(0)
#undef TRACEPOINT_HEADER_MULTI_READ
#undef TRACEPOINT_INCLUDE
#endif

#endif
