/* What the library keeps of a class. */
#pragma once

#include "event/steps.h"

struct sillage_binding {
	uint32_t index; /* in the catalog */
	uint32_t step_count;
	const struct step *steps;
	const struct sillage_binding *namesake; /* its provider's previous class of this name */
};
