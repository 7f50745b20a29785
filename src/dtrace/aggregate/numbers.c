#include "dtrace/aggregate/numbers.h"

#include <string.h>
#include <sys/dtrace.h>

#include "base/macros.h"

typedef unsigned __int128 uint128_t;

/* `step` counts from the start of the lowest magnitude. */
static int64_t log_linear_start(uint64_t parameters, uint64_t step)
{
	uint64_t factor = DTRACE_LLQUANTIZE_FACTOR(parameters);
	uint64_t steps = MAX(DTRACE_LLQUANTIZE_NSTEP(parameters), 1);
	uint128_t start = 1;

	for (uint32_t order = 0; order <= DTRACE_LLQUANTIZE_HIGH(parameters) && start <= INT64_MAX;
	     order++) {
		uint128_t end = start * factor, width = end > steps ? end / steps : 1;
		uint64_t count = (end - start + width - 1) / width;

		if (order >= DTRACE_LLQUANTIZE_LOW(parameters)) {
			if (step < count)
				return (int64_t)MIN(start + step * width, INT64_MAX);
			step -= count;
		}
		start = end;
	}
	return (int64_t)MIN(start, INT64_MAX);
}

int64_t bucket_start(const struct d_aggregator *aggregator, uint32_t bucket)
{
	uint64_t parameters = aggregator->parameters;

	if (aggregator->function == D_QUANTIZE)
		return DTRACE_QUANTIZE_BUCKETVAL(bucket);
	if (!bucket)
		return bucket_start(aggregator, 1) - 1;
	if (aggregator->function == D_LLQUANTIZE)
		return log_linear_start(parameters, bucket - 1);
	return DTRACE_LQUANTIZE_BASE(parameters) +
	       (int64_t)(bucket - 1) * DTRACE_LQUANTIZE_STEP(parameters);
}

int64_t normalized(int64_t number, uint64_t normal)
{
	return normal > 1 ? (int64_t)((__int128)number / normal) : number;
}

static int64_t mean(const int64_t *values, uint64_t normal)
{
	return values[0] > 0 ? normalized(values[1], normal) / values[0] : 0;
}

static uint128_t squares_of(const int64_t *values)
{
	return (uint128_t)(uint64_t)values[3] << 64 | (uint64_t)values[2];
}

static uint64_t square_root(uint128_t square)
{
	uint64_t root = 0;

	for (uint64_t bit = 1ULL << 63; bit; bit >>= 1)
		if ((uint128_t)(root | bit) * (root | bit) <= square)
			root |= bit;
	return root;
}

/* In whole numbers at each step, which is how DTrace rounds it. */
static int64_t deviation(const int64_t *values, uint64_t normal)
{
	__int128 average = mean(values, normal);
	uint128_t squares;

	if (values[0] <= 0)
		return 0;
	squares = squares_of(values) / normal / normal / (uint64_t)values[0];
	return (int64_t)square_root(squares - MIN(squares, (uint128_t)(average * average)));
}

int64_t result_of(const struct d_aggregator *aggregator, const int64_t *values, uint64_t normal)
{
	if (aggregator->function == D_AVG)
		return mean(values, normal);
	if (aggregator->function == D_STDDEV)
		return deviation(values, MAX(normal, 1));
	return normalized(values[0], normal);
}

struct rank rank_of(const struct d_aggregator *aggregator, const int64_t *values)
{
	const int64_t *counts = buckets_of(aggregator, values);
	uint32_t last = bucket_count(aggregator) - 1;
	struct rank rank = { 0 };

	if (!is_histogram(aggregator))
		return (struct rank){ (long double)result_of(aggregator, values, 1) };
	for (uint32_t i = 0; i <= last; i++) {
		int64_t start;

		if (!counts[i])
			continue;
		start = bucket_start(aggregator, i) +
			(aggregator->function == D_LQUANTIZE && i == last);
		rank.weight += (long double)start * (long double)counts[i];
		if (!start)
			rank.zeros = counts[i];
	}
	return rank;
}

int rank_compare(const struct rank *one, const struct rank *other)
{
	if (one->weight != other->weight)
		return one->weight < other->weight ? -1 : 1;
	return (one->zeros > other->zeros) - (one->zeros < other->zeros);
}

void values_merge(const struct d_aggregator *aggregator, int64_t *values, bool is_empty,
		  const int64_t *more)
{
	if (aggregator->function == D_MIN || aggregator->function == D_MAX) {
		if (is_empty || (aggregator->function == D_MIN) == (*more < *values))
			*values = *more;
		return;
	}
	for (uint32_t i = parameter_words(aggregator); i < aggregator->words; i++)
		values[i] = (int64_t)((uint64_t)values[i] + (uint64_t)more[i]);
	if (aggregator->function == D_STDDEV && (uint64_t)values[2] < (uint64_t)more[2])
		values[3] = (int64_t)((uint64_t)values[3] + 1);
}

void values_clear(const struct d_aggregator *aggregator, int64_t *values)
{
	memset(values, 0, aggregator->words * sizeof(*values));
	if (parameter_words(aggregator))
		*values = (int64_t)aggregator->parameters;
}
