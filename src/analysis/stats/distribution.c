#include "analysis/stats/distribution.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PAGE_BITS 10
#define PAGE_COUNTERS (1U << PAGE_BITS)
#define PAGE_COUNT (1U << 12)
#define DROPPED_BITS (DBL_MANT_DIG - 1 - PAGE_BITS)
#define SIGN_BIT (1ULL << 63)

/* The top bits of the value as a double, turned so that they sort as values do. */
static size_t counter_of(number value)
{
	double rounded = (double)value;
	uint64_t bits;

	memcpy(&bits, &rounded, sizeof(bits));
	return (bits & SIGN_BIT ? ~bits : bits | SIGN_BIT) >> DROPPED_BITS;
}

static number value_of(size_t counter)
{
	uint64_t bits = (uint64_t)counter << DROPPED_BITS;
	double value;

	bits = bits & SIGN_BIT ? bits ^ SIGN_BIT : (uint64_t)~counter << DROPPED_BITS;
	memcpy(&value, &bits, sizeof(value));
	return value;
}

static int count_value(struct distribution *distribution, number value, struct error *err)
{
	size_t counter = counter_of(value);
	uint64_t **page = &distribution->pages[counter / PAGE_COUNTERS];

	if (!*page && !(*page = calloc(PAGE_COUNTERS, sizeof(**page))))
		return error_no_memory(err);
	(*page)[counter % PAGE_COUNTERS]++;
	return 0;
}

static int start_counting(struct distribution *distribution, struct error *err)
{
	distribution->pages = calloc(PAGE_COUNT, sizeof(*distribution->pages));
	if (!distribution->pages)
		return error_no_memory(err);
	for (size_t i = 0; i < distribution->count; i++)
		if (count_value(distribution, distribution->values[i], err))
			return -1;
	free(distribution->values);
	distribution->values = NULL;
	return 0;
}

static int keep_value(struct distribution *distribution, number value, struct error *err)
{
	/* The system gives memory only to the part that gets used. */
	if (!distribution->values)
		distribution->values = calloc(distribution->exact_limit, sizeof(value));
	if (!distribution->values)
		return error_no_memory(err);
	distribution->values[distribution->count] = value;
	return 0;
}

int distribution_add(struct distribution *distribution, number value, struct error *err)
{
	if (!isfinite(value)) {
		distribution->not_finite++;
		return 0;
	}
	if (distribution->count == distribution->exact_limit && start_counting(distribution, err))
		return -1;
	if ((distribution->pages ? count_value : keep_value)(distribution, value, err))
		return -1;
	distribution->min = distribution->count ? MIN(distribution->min, value) : value;
	distribution->max = distribution->count ? MAX(distribution->max, value) : value;
	distribution->sum += value;
	distribution->count++;
	return 0;
}

static int compare_numbers(const void *left, const void *right)
{
	const number *a = left, *b = right;

	return (*a > *b) - (*a < *b);
}

void distribution_sort(struct distribution *distribution)
{
	if (distribution->values)
		qsort(distribution->values, distribution->count, sizeof(number), compare_numbers);
}

bool distribution_next(const struct distribution *distribution, struct distribution_cursor *cursor)
{
	if (distribution_is_exact(distribution)) {
		if (cursor->position == distribution->count)
			return false;
		cursor->value = distribution->values[cursor->position++];
		cursor->count = 1;
		return true;
	}
	while (cursor->position < PAGE_COUNT * PAGE_COUNTERS) {
		size_t counter = cursor->position;
		const uint64_t *page = distribution->pages[counter / PAGE_COUNTERS];

		cursor->position += page ? 1 : PAGE_COUNTERS;
		if (!page || !page[counter % PAGE_COUNTERS])
			continue;
		cursor->value = MIN(MAX(value_of(counter), distribution->min), distribution->max);
		cursor->count = page[counter % PAGE_COUNTERS];
		return true;
	}
	return false;
}

number distribution_quantile(const struct distribution *distribution, unsigned thousandths)
{
	uint64_t rank = (distribution->count * thousandths + 999) / 1000;
	struct distribution_cursor cursor = { 0 };

	for (uint64_t seen = 0; seen < rank && distribution_next(distribution, &cursor);)
		seen += cursor.count;
	return cursor.value;
}

void distribution_release(struct distribution *distribution)
{
	for (size_t i = 0; distribution->pages && i < PAGE_COUNT; i++)
		free(distribution->pages[i]);
	free(distribution->pages);
	free(distribution->values);
}
