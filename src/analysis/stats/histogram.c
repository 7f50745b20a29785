#include "analysis/stats/histogram.h"

#include <math.h>

#define MOST_EVEN_ROWS 20

static void add_row(struct histogram *histogram, const struct distribution *distribution,
		    number low, bool whole)
{
	/* A value of 0.3 belongs in the row that starts at the double nearest to 0.3. */
	low = whole ? low : (double)low;
	if (histogram->count < HISTOGRAM_MAX_ROWS && low <= distribution->max &&
	    low > histogram->rows[histogram->count - 1].low)
		histogram->rows[histogram->count++].low = low;
}

/* The first of 1, 2, 5, 10, 20... that is not below `least`. */
static number round_width(number least)
{
	number power = powl(10, floorl(log10l(least)));

	return power * (least <= power ? 1 : least <= 2 * power ? 2 : least <= 5 * power ? 5 : 10);
}

static void add_even_rows(struct histogram *histogram, const struct distribution *distribution,
			  bool whole)
{
	number least = (distribution->max - distribution->min) / MOST_EVEN_ROWS;
	number width = whole ? roundl(round_width(MAX(least, 1))) : round_width(least);
	number first = floorl(distribution->min / width);

	for (int i = 0; i <= MOST_EVEN_ROWS + 1; i++)
		add_row(histogram, distribution, (first + i) * width, whole);
}

static void add_doubling_rows(struct histogram *histogram, const struct distribution *distribution,
			      bool whole)
{
	struct distribution_cursor lowest = { 0 };
	int first, last = ilogbl(distribution->max), step;

	while (distribution_next(distribution, &lowest) && lowest.value <= 0)
		continue;
	first = lowest.value > 0 ? ilogbl(lowest.value) : last;
	step = (last - first) / (HISTOGRAM_MAX_ROWS - 1) + 1;
	for (int exponent = first; exponent <= last; exponent += step)
		add_row(histogram, distribution, ldexpl(1, exponent), whole);
}

/* Whether even rows would put most of the values in one, and doubling rows would not. */
static bool has_long_tail(const struct distribution *distribution)
{
	number median = distribution_quantile(distribution, 500);

	return median >= 0 && distribution->max > MOST_EVEN_ROWS * median &&
	       distribution->max > MOST_EVEN_ROWS * -distribution->min;
}

void histogram_build(struct histogram *histogram, const struct distribution *distribution,
		     bool whole)
{
	number range = distribution->max - distribution->min;
	struct distribution_cursor cursor = { 0 };
	size_t row = 0;

	*histogram = (struct histogram){ { { distribution->min } }, 1 };
	if (has_long_tail(distribution) && (!whole || range > MOST_EVEN_ROWS))
		add_doubling_rows(histogram, distribution, whole);
	else if (range > 0)
		add_even_rows(histogram, distribution, whole);
	while (distribution_next(distribution, &cursor)) {
		while (row + 1 < histogram->count && cursor.value >= histogram->rows[row + 1].low)
			row++;
		histogram->rows[row].count += cursor.count;
	}
}
