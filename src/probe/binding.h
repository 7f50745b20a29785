/* What the library keeps of a class. */
#pragma once

#include "event/steps.h"

struct sillage_binding {
	uint32_t index; /* in the catalog */
	uint32_t step_count;
	const struct step *steps;
};

/* Whether the payload is the start of the image as it stands. */
static inline bool binding_is_plain(const struct sillage_binding *binding)
{
	const struct step *first = binding->steps;

	return !binding->step_count ||
	       (binding->step_count == 1 && first->kind == STEP_SCALARS && !first->offset);
}

static inline uint32_t binding_plain_size(const struct sillage_binding *binding)
{
	return binding->step_count ? binding->steps->count : 0;
}
