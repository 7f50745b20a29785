/* Statistics as text for people. Bars are drawn in ASCII unless the locale is UTF-8. */
#pragma once

#include "analysis/stats/measure.h"
#include "analysis/stats/tally.h"

struct losses {
	uint64_t events, packets;
	uint64_t earlier; /* events, before the oldest packet that is left */
};

/* The tally must be finished. */
void summarize_tally(struct buffer *out, const struct tally *tally, struct losses losses, bool gmt);
/* Its distribution must be sorted. */
void summarize_measure(struct buffer *out, const struct measure *measure);
