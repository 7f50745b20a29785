/* A library for walker.c, whose one-line event is in a template. */
#include <sillage/trace.h>

template <int origin> void fire(const char *label)
{
	sillage_trace(walk, step, label, origin);
}

extern "C" void step(const char *label)
{
	fire<5>(label);
}
