/* The events of noted.c again, from another file. */
#include "noted_provider.h"

#include <sillage/trace.h>

void fire_elsewhere(int *evaluations);

void fire_elsewhere(int *evaluations)
{
	const int16_t sizes[] = { 7 };
	const struct corner corner = { 8, 9 };

	if (sillage_enabled(shop, order))
		sillage_log(SILLAGE_WARNING, shop, order, (id, ++*evaluations), (change, (int8_t)4),
			    (price, 2.0), (customer, "Bob"), sillage_array(sizes, sizes, 1));
	if (tracepoint_enabled(walk, leap))
		do_tracepoint(walk, leap, -++*evaluations, "near", 2.0, corner);
}
