/* Keeps clock factors within a microsecond of CLOCK_MONOTONIC, without ever stepping them. */
#pragma once

#include "ring/clock.h"

/* All zeros is a calibrator that knows nothing yet. */
struct calibrator {
	uint64_t ticks, ns; /* the last sample */
	uint64_t rate;	    /* between the last two, scaled like the factors */
	uint64_t period;    /* from the last sample to the next */
	struct clock_factors published;
};

/* Whether the kernel itself trusts the time-stamp counter. */
bool calibrator_is_usable(void);

/* Renews the factors if they are due, and returns the time at which to call again. */
uint64_t calibrator_run(struct calibrator *calibrator, struct clock_factors *shared);
/* Writes the current factors to one more place. */
void calibrator_publish(const struct calibrator *calibrator, struct clock_factors *shared);
