/* Records a message, formatted as by printf(), with its log level and its place in the source. */
#ifndef SILLAGE_LTTNG_TRACELOG_H
#define SILLAGE_LTTNG_TRACELOG_H

#pragma GCC system_header

#include <lttng/tracepoint.h>

#define lttng_ust_tracelog(level, ...) SILLAGE_TRACELOG(sillage_tracelog, level, __VA_ARGS__)
#define lttng_ust_vtracelog(level, format, arguments) \
	SILLAGE_TRACELOG(sillage_vtracelog, level, format, arguments)

#if LTTNG_UST_COMPAT_API(0)
#define tracelog lttng_ust_tracelog
#endif

/* The rest is not for programs. */

#define SILLAGE_TRACELOG(function, level, ...)                                              \
	do {                                                                                \
		unsigned sillage_level = (unsigned)(level);                                 \
                                                                                            \
		if (sillage_level > SILLAGE_LAST_LEVEL)                                     \
			sillage_level = SILLAGE_LAST_LEVEL;                                 \
		if (sillage_site_enabled(&sillage_tracelog_sites[sillage_level])) {         \
			function(sillage_level, __FILE__, __LINE__, __func__, __VA_ARGS__); \
			SILLAGE_NO_TAIL_CALL();                                             \
		}                                                                           \
	} while (0)

#define SILLAGE_TRACELOG_SITE(level) \
	SILLAGE_IDLE_SITE(sillage_tracelog_sites[level], NULL, NULL, NULL)

SILLAGE_EXTERN_C struct sillage_site sillage_tracelog_sites[SILLAGE_LAST_LEVEL + 1] SILLAGE_HIDDEN;
struct sillage_site sillage_tracelog_sites[] SILLAGE_ONE_PER_OBJECT = {
	SILLAGE_TRACELOG_SITE(0),  SILLAGE_TRACELOG_SITE(1),  SILLAGE_TRACELOG_SITE(2),
	SILLAGE_TRACELOG_SITE(3),  SILLAGE_TRACELOG_SITE(4),  SILLAGE_TRACELOG_SITE(5),
	SILLAGE_TRACELOG_SITE(6),  SILLAGE_TRACELOG_SITE(7),  SILLAGE_TRACELOG_SITE(8),
	SILLAGE_TRACELOG_SITE(9),  SILLAGE_TRACELOG_SITE(10), SILLAGE_TRACELOG_SITE(11),
	SILLAGE_TRACELOG_SITE(12), SILLAGE_TRACELOG_SITE(13), SILLAGE_TRACELOG_SITE(14),
};

SILLAGE_CONSTRUCTOR sillage_tracelog_open(void)
{
	sillage_tracelog_bind(sillage_tracelog_sites);
}

#endif
