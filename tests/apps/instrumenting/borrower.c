/* An instance of a class that fields.c provides. */
#define LTTNG_UST_TRACEPOINT_CREATE_PROBES
#define LTTNG_UST_TRACEPOINT_DEFINE
#include "borrower_provider.h"

void fire_borrowed(void);

void fire_borrowed(void)
{
	lttng_ust_tracepoint(borrower, moved, 20);
}
