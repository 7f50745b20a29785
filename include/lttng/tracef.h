/* Records a message, formatted as by printf(), as the event lttng_ust_tracef:event. */
#ifndef SILLAGE_LTTNG_TRACEF_H
#define SILLAGE_LTTNG_TRACEF_H

#pragma GCC system_header

#include <lttng/tracepoint.h>

#define lttng_ust_tracef(...) SILLAGE_TRACEF(sillage_tracef, __VA_ARGS__)
#define lttng_ust_vtracef(format, arguments) SILLAGE_TRACEF(sillage_vtracef, format, arguments)

#if LTTNG_UST_COMPAT_API(0)
#define tracef lttng_ust_tracef
#endif

/* The rest is not for programs. */

#define SILLAGE_TRACEF(function, ...)                             \
	do {                                                      \
		if (sillage_site_enabled(&sillage_tracef_site)) { \
			function(__VA_ARGS__);                    \
			SILLAGE_NO_TAIL_CALL();                   \
		}                                                 \
	} while (0)

SILLAGE_EXTERN_C struct sillage_site sillage_tracef_site SILLAGE_HIDDEN;
struct sillage_site sillage_tracef_site SILLAGE_ONE_PER_OBJECT =
	SILLAGE_IDLE_SITE(sillage_tracef_site, NULL, NULL, NULL);

SILLAGE_CONSTRUCTOR sillage_tracef_open(void)
{
	sillage_tracef_bind(&sillage_tracef_site);
}

#endif
