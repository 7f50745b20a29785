/* What the words of an aggregation's value mean. They may hold anything. */
#pragma once

#include <stdbool.h>

#include "druntime/abi.h"

static inline bool is_histogram(const struct d_aggregator *aggregator)
{
	return aggregator->function >= D_QUANTIZE;
}

/* The words before the counts. */
static inline uint32_t parameter_words(const struct d_aggregator *aggregator)
{
	return aggregator->function > D_QUANTIZE;
}

static inline uint32_t bucket_count(const struct d_aggregator *aggregator)
{
	return aggregator->words - parameter_words(aggregator);
}

static inline const int64_t *buckets_of(const struct d_aggregator *aggregator,
					const int64_t *values)
{
	return values + parameter_words(aggregator);
}

/* The least value of a bucket; for one that is open below, the greatest. */
int64_t bucket_start(const struct d_aggregator *aggregator, uint32_t bucket);

int64_t normalized(int64_t number, uint64_t normal);
/* The number that is printed for a function that is no histogram. */
int64_t result_of(const struct d_aggregator *aggregator, const int64_t *values, uint64_t normal);

/* Where a value comes in a sort. */
struct rank {
	long double weight; /* its result; for a histogram, about the sum of what went in */
	int64_t zeros;	    /* between histograms of the same weight */
};

struct rank rank_of(const struct d_aggregator *aggregator, const int64_t *values);
int rank_compare(const struct rank *one, const struct rank *other);

/* `is_empty` says that nothing has been added to `values` yet, which are then zeros. */
void values_merge(const struct d_aggregator *aggregator, int64_t *values, bool is_empty,
		  const int64_t *more);
void values_clear(const struct d_aggregator *aggregator, int64_t *values);
