/* The release of LTTng-UST whose instrumentation API these headers provide. */
#ifndef SILLAGE_LTTNG_UST_VERSION_H
#define SILLAGE_LTTNG_UST_VERSION_H

#define LTTNG_UST_MAJOR_VERSION 2
#define LTTNG_UST_MINOR_VERSION 16
#define LTTNG_UST_PATCHLEVEL_VERSION 0
#define LTTNG_UST_VERSION "2.16.0"

#endif
