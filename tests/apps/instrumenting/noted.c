/* Fires events for USDT tools at each line of its input, and answers how many it evaluated. */
#define TRACEPOINT_DEFINE
#define TRACEPOINT_PROBE_DYNAMIC_LINKAGE
#include "noted_provider.h"

#include <sillage/trace.h>

void fire_elsewhere(int *evaluations);

static void fire(int *evaluations)
{
	const int16_t sizes[] = { 5, -6 };
	const struct corner corner = { 3, 4 };

	sillage_trace(shop, order, (id, ++*evaluations), (change, (int8_t)-3), (price, 0.5),
		      (customer, "Ada"), sillage_array(sizes, sizes, 2));
	sillage_trace(shop, wide, (a, 1L), (b, 2L), (c, 3L), (d, 4L), (e, 5L), (f, 6L), (g, 7L),
		      (h, 8L), (i, 9L), (j, 10L), (k, 11L), (l, 12L), (m, 13L));
	/* clang-format off */
	sillage_trace(my-shop, open);
	/* clang-format on */
	tracepoint(walk, leap, -++*evaluations, "far", 0.5, corner);
	fire_elsewhere(evaluations);
}

int main(void)
{
	for (char line[16]; fgets(line, sizeof(line), stdin);) {
		int evaluations = 0;

		fire(&evaluations);
		printf("%d\n", evaluations);
		fflush(stdout);
	}
	return 0;
}
