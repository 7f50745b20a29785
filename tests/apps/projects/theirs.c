/* Knows only of LTTng-UST. */
#include <lttng/tracef.h>

int main(void)
{
	lttng_ust_tracef("answer = %d", 42);
	return 0;
}
