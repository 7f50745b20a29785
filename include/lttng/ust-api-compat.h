/* Version 0 of the API is the short names: tracepoint(), TRACEPOINT_EVENT(), ctf_integer()... */
#ifndef SILLAGE_LTTNG_UST_API_COMPAT_H
#define SILLAGE_LTTNG_UST_API_COMPAT_H

#ifndef LTTNG_UST_COMPAT_API_VERSION
#define LTTNG_UST_COMPAT_API_VERSION 0
#endif

#define LTTNG_UST_COMPAT_API(version) ((version) >= LTTNG_UST_COMPAT_API_VERSION)

#endif
