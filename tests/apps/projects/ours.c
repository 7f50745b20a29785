/* Takes something from each of the three libraries. */
#include <dtrace.h>
#include <lttng/lttng.h>
#include <sillage/trace.h>

int main(void)
{
	sillage_trace(user, hello, (answer, 42));
	return !*lttng_strerror(-LTTNG_ERR_UNK) || !*dtrace_errmsg(NULL, 1);
}
