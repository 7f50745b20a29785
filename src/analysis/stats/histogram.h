/* A distribution in a few rows: of one round width, or doubling when it has a long tail. */
#pragma once

#include "analysis/stats/distribution.h"

#define HISTOGRAM_MAX_ROWS 32

struct histogram {
	struct histogram_row {
		number low; /* the row ends before the next one's, or with the highest value */
		uint64_t count;
	} rows[HISTOGRAM_MAX_ROWS];
	size_t count;
};

/* The distribution must be sorted and not empty. With `whole`, rows start on integers. */
void histogram_build(struct histogram *histogram, const struct distribution *distribution,
		     bool whole);
