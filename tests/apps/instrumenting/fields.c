/* Every field macro of LTTng-UST, with the short names turned off. Valid as C and as C++. */
#define LTTNG_UST_COMPAT_API_VERSION 1
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "fields_provider.h"

#include <arpa/inet.h>

#if defined(tracepoint) || defined(TRACEPOINT_EVENT) || defined(ctf_integer) || defined(TRACE_INFO)
#error "version 0 of the API is still there"
#endif

void fire_borrowed(void);

int main(void)
{
	const uint16_t host[] = { 10, 11 }, network[] = { htons(443) };
	int arguments = 0, expressions = 0;

	lttng_ust_tracepoint(fields, none);
	lttng_ust_tracepoint(fields, scalars, -3, network[0], 1.5, "hello", true);
	lttng_ust_tracepoint(fields, arrays, host, network);
	lttng_ust_tracepoint(fields, sequences, host, network, 2);
	lttng_ust_tracepoint(fields, blobs, "\1\2", 0);
	lttng_ust_tracepoint(fields, enter, 0);
	lttng_ust_tracepoint(fields, enter, -1);
	if (lttng_ust_tracepoint_enabled(fields, leave))
		lttng_ust_do_tracepoint(fields, leave, 15);
	fire_borrowed();
	lttng_ust_tracepoint(fields, ten, ++arguments, 2, 3, 4, 5, 6, 7, 8, 9, &expressions);
	printf("%d %d\n", arguments, expressions);
	return 0;
}
