/* Fires an entry and a return around each of two nested calls. */
#include <sillage/trace.h>

static void descend(int depth)
{
	sillage_trace(calls, entry, depth);
	if (depth < 2)
		descend(depth + 1);
	sillage_trace(calls, return, depth);
}

int main(void)
{
	descend(1);
	return 0;
}
