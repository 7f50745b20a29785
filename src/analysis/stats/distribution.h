/*
 * The values of a field, in bounded memory. They are all kept until there are too many. From then
 * on each is cut to its first 11 binary digits and counted, which moves it towards zero by less
 * than 0.1%. The count, the extremes and the sum stay exact.
 */
#pragma once

#include <float.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

typedef long double number;
_Static_assert(LDBL_MANT_DIG >= 64, "a number must hold any 64-bit integer or double exactly");

/* All zeros, with `exact_limit` set, is an empty distribution. */
struct distribution {
	size_t exact_limit;
	uint64_t count; /* of finite values, which are all that the rest describes */
	uint64_t not_finite;
	number min, max, sum;

	number *values;
	uint64_t **pages; /* of counters, one for each sign and exponent; NULL while exact */
};

struct distribution_cursor {
	number value;
	uint64_t count;
	size_t position;
};

int distribution_add(struct distribution *distribution, number value, struct error *err);
/* After the last value, and before any of the questions below. */
void distribution_sort(struct distribution *distribution);
/* Steps through the values from the lowest, starting with a cursor of all zeros. */
bool distribution_next(const struct distribution *distribution, struct distribution_cursor *cursor);
/* The lowest value that this many thousandths of them do not exceed. */
number distribution_quantile(const struct distribution *distribution, unsigned thousandths);
void distribution_release(struct distribution *distribution);

static inline bool distribution_is_exact(const struct distribution *distribution)
{
	return !distribution->pages;
}
