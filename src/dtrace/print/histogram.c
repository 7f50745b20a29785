#include "dtrace/print/histogram.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "base/units.h"
#include "dtrace/aggregate/numbers.h"
#include "dtrace/aggregate/store.h"
#include "dtrace/print/output.h"

#define BAR_WIDTH 40
#define LABEL_WIDTH 16

/* What bars are measured against. */
struct scale {
	long double total;
	bool has_positives, has_negatives;
};

/* The buckets that are drawn, both ends included. */
struct span {
	uint32_t first, last;
};

static long double magnitude(int64_t count)
{
	return count < 0 ? -(long double)count : (long double)count;
}

static struct scale measure(const dtrace_hdl_t *dtp, const int64_t *counts, struct span span)
{
	bool zooms = option_is_set(&dtp->options, DTRACEOPT_AGGZOOM);
	struct scale scale = { 0 };

	for (uint32_t i = span.first; i <= span.last; i++) {
		long double size = magnitude(counts[i]);

		scale.total =
			zooms ? MAX(scale.total, size / DTRACE_AGGZOOM_MAX) : scale.total + size;
		scale.has_positives |= counts[i] > 0;
		scale.has_negatives |= counts[i] < 0;
	}
	return scale;
}

/* From 0 to `whole`. */
static long double share(int64_t count, const struct scale *scale, int whole)
{
	return scale->total > 0 ? MIN(magnitude(count) * whole / scale->total, whole) : 0;
}

static void draw_blocks(struct buffer *out, long double length)
{
	static const char *const eighths[] = { "", "▏", "▎", "▍", "▌", "▋", "▊", "▉" };
	int whole = (int)length, part = (int)((length - whole) * 8);

	buffer_puts(out, "|");
	print_repeated(out, "█", whole);
	buffer_printf(out, "%s%*s", eighths[part], BAR_WIDTH - whole - (part > 0), "");
}

/* Negative counts go to the left of the axis, and have the whole width if there are no others. */
static void print_bar(dtrace_hdl_t *dtp, int64_t count, uint64_t normal, const struct scale *scale)
{
	int left = !scale->has_negatives ? 0 : scale->has_positives ? BAR_WIDTH / 2 : BAR_WIDTH;
	int right = BAR_WIDTH - left;
	int below = count < 0 ? (int)(share(count, scale, left) + 0.5L) : 0;
	int above = count > 0 ? (int)(share(count, scale, right) + 0.5L) : 0;
	struct buffer *out = &dtp->text;

	if (!left && dtp->options.values[OPTION_ENCODING] == ENCODING_UTF8) {
		draw_blocks(out, share(count, scale, BAR_WIDTH));
	} else {
		buffer_printf(out, "%*s", left - below, "");
		print_repeated(out, "@", below);
		buffer_puts(out, "|");
		print_repeated(out, "@", above);
		buffer_printf(out, "%*s", right - above, "");
	}
	buffer_printf(out, " %-9" PRId64 "\n", normalized(count, normal));
}

static struct label label_of(const struct d_aggregator *aggregator, uint32_t bucket)
{
	bool is_open = aggregator->function != D_QUANTIZE;
	struct label label;

	if (is_open && !bucket)
		snprintf(label.text, sizeof(label.text), "< %" PRId64, bucket_start(aggregator, 1));
	else
		snprintf(label.text, sizeof(label.text), "%s%" PRId64,
			 is_open && bucket + 1 == bucket_count(aggregator) ? ">= " : "",
			 bucket_start(aggregator, bucket));
	return label;
}

/* One empty bucket is shown at each end. */
static struct span span_to_draw(const struct d_aggregator *aggregator, const int64_t *counts)
{
	uint32_t end = bucket_count(aggregator) - 1;
	struct span span = { 0, end };

	while (span.first <= end && !counts[span.first])
		span.first++;
	if (span.first > end && aggregator->function == D_QUANTIZE)
		return (struct span){ DTRACE_QUANTIZE_ZEROBUCKET - 1,
				      DTRACE_QUANTIZE_ZEROBUCKET + 1 };
	if (span.first > end)
		return (struct span){ 0, MIN(aggregator->function == D_LQUANTIZE ? 2U : 1U, end) };
	while (!counts[span.last])
		span.last--;
	return (struct span){ span.first - (span.first > 0), MIN(span.last + 1, end) };
}

static void print_heading(struct buffer *out, int width, const char *title)
{
	buffer_printf(out, "\n%*s  ------------- Distribution ------------- count    \n", width,
		      title);
}

static const struct d_aggregator *aggregator_of(const dtrace_aggdata_t *row)
{
	return &entry_of(row)->aggregate->source->aggregator;
}

void print_histogram(dtrace_hdl_t *dtp, const dtrace_aggdata_t *row)
{
	const struct d_aggregator *aggregator = aggregator_of(row);
	const int64_t *counts = buckets_of(aggregator, entry_values(entry_of(row)));
	struct span span = span_to_draw(aggregator, counts);
	struct scale scale = measure(dtp, counts, span);

	print_heading(&dtp->text, LABEL_WIDTH, "value");
	for (uint32_t i = span.first; i <= span.last; i++) {
		buffer_printf(&dtp->text, "%*s ", LABEL_WIDTH, label_of(aggregator, i).text);
		print_bar(dtp, counts[i], row->dtada_normal, &scale);
	}
}

void print_bars_heading(dtrace_hdl_t *dtp, int key_width)
{
	print_heading(&dtp->text, key_width ? key_width : LABEL_WIDTH, key_width ? "key" : "value");
}

void print_bar_of_key(dtrace_hdl_t *dtp, const dtrace_aggdata_t *row)
{
	struct scale scale = { (long double)row->dtada_total,
			       row->dtada_flags & DTRACE_A_HASPOSITIVES,
			       row->dtada_flags & DTRACE_A_HASNEGATIVES };

	buffer_puts(&dtp->text, " ");
	print_bar(dtp, result_of(aggregator_of(row), entry_values(entry_of(row)), 1),
		  row->dtada_normal, &scale);
}

/* The same for every key, so that the lines can be compared. */
static struct span packed_span(const dtrace_aggdata_t *row)
{
	const struct d_aggregator *aggregator = aggregator_of(row);
	uint32_t first = row->dtada_minbin, end = bucket_count(aggregator) - 1;

	if (aggregator->function != D_QUANTIZE)
		return (struct span){ 0, end };
	return (struct span){ first - (first && first != DTRACE_QUANTIZE_ZEROBUCKET),
			      MIN(row->dtada_maxbin + 1U, end) };
}

/* `least` is how narrow an lquantize()'s can be. */
static int packed_label_width(const struct d_aggregator *aggregator, uint32_t bucket, int least)
{
	return MAX((int)strlen(label_of(aggregator, bucket).text),
		   aggregator->function == D_QUANTIZE ? 4 : least);
}

void print_packed_heading(dtrace_hdl_t *dtp, const dtrace_aggdata_t *row, int key_width)
{
	const struct d_aggregator *aggregator = aggregator_of(row);
	struct span span = packed_span(row);

	buffer_printf(&dtp->text, "\n%*s %*s .", key_width, key_width ? "key" : "",
		      packed_label_width(aggregator, span.first, 7), "min");
	print_repeated(&dtp->text, "-", (int)(span.last - span.first + 1));
	buffer_printf(&dtp->text, ". %-*s | count\n", packed_label_width(aggregator, span.last, 8),
		      "max");
}

static bool packs_in_ascii(const dtrace_hdl_t *dtp)
{
	const char *terminal = getenv("TERM");

	if (option_is_set(&dtp->options, OPTION_ENCODING))
		return dtp->options.values[OPTION_ENCODING] == ENCODING_ASCII;
	return terminal && !strcmp(terminal, "dumb");
}

void print_packed(dtrace_hdl_t *dtp, const dtrace_aggdata_t *row)
{
	static const char *const heights[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };
	const struct d_aggregator *aggregator = aggregator_of(row);
	const int64_t *counts = buckets_of(aggregator, entry_values(entry_of(row)));
	struct span span = packed_span(row);
	struct scale scale = measure(dtp, counts, span);
	struct buffer *out = &dtp->text;
	bool in_ascii = packs_in_ascii(dtp);
	uint64_t sum = 0;

	buffer_printf(out, " %*s :", packed_label_width(aggregator, span.first, 7),
		      label_of(aggregator, span.first).text);
	for (uint32_t i = span.first; i <= span.last; i++) {
		int height = (int)(share(counts[i], &scale, counts[i] < 0 ? 5 : 7) + 0.5L);

		if (!counts[i])
			buffer_puts(out, " ");
		else if (counts[i] < 0 || in_ascii)
			buffer_append(out, &(counts[i] < 0 ? "vvvvVV" : "__xxxxXX")[height], 1);
		else
			buffer_puts(out, heights[height]);
		sum += counts[i];
	}
	buffer_printf(out, ": %-*s | %" PRId64 "\n", packed_label_width(aggregator, span.last, 8),
		      label_of(aggregator, span.last).text,
		      normalized((int64_t)sum, row->dtada_normal));
}
