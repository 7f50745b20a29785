/* Fires walk:step from a constructor, on demand and from a destructor. */
#define TRACEPOINT_DEFINE
#include "step_provider.h"

void step(const char *label);

void step(const char *label)
{
	/* Unguarded, so that it also runs when there is no provider. */
	do_tracepoint(walk, step, label, false);
}

static __attribute__((constructor)) void first(void)
{
	tracepoint(walk, step, "first", false);
}

static __attribute__((destructor)) void last(void)
{
	tracepoint(walk, step, "last", false);
}
