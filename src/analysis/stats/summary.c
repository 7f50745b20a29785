#include "analysis/stats/summary.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "analysis/render.h"
#include "analysis/stats/histogram.h"
#include "analysis/text/moment.h"

#define CHART_COLUMNS 20
#define BAR_COLUMNS 30
#define LEVELS 8
/* Longer names push their own line aside, and not the whole table. */
#define WIDEST_NAME 48

static const char *level_glyph(size_t level)
{
	static const char *const glyphs[][LEVELS + 1] = {
		{ " ", ".", ":", "-", "=", "+", "*", "%", "#" },
		{ " ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" },
	};

	return glyphs[locale_is_utf8()][level];
}

/* From 0 to `most`; only nothing is drawn as nothing. */
static size_t scale(double value, double highest, size_t most)
{
	return value > 0 ? (size_t)MAX(lround(value / highest * (double)most), 1) : 0;
}

static void end_line(struct buffer *out)
{
	while (out->size && out->data[out->size - 1] == ' ')
		buffer_truncate(out, out->size - 1);
	buffer_puts(out, "\n");
}

static bool lasts(const struct tally *tally)
{
	return tally->span.begin < tally->span.end;
}

static double seconds_of(const struct tally *tally)
{
	return (double)((uint64_t)tally->span.end - (uint64_t)tally->span.begin) / NS_PER_S;
}

static void write_time(struct buffer *out, int64_t time, bool gmt)
{
	struct moment_format format = { .date = true, .gmt = gmt };
	char text[MOMENT_ROOM];

	buffer_append(out, text, (size_t)(put_moment(text, &format, time) - text));
}

static void write_span(struct buffer *out, const struct tally *tally, bool gmt)
{
	static const char *const units[] = { "s", "ms", "us", "ns" };
	double length = seconds_of(tally);
	size_t unit = 0;

	for (; length < 1 && unit + 1 < ARRAY_SIZE(units); unit++)
		length *= 1000;
	buffer_puts(out, "From ");
	write_time(out, tally->span.begin, gmt);
	buffer_puts(out, " to ");
	write_time(out, tally->span.end, gmt);
	buffer_printf(out, " (%.*f %s)\n\n", unit + 1 < ARRAY_SIZE(units) ? 3 : 0, length,
		      units[unit]);
}

static struct label format_rate(const struct tally *tally, uint64_t count)
{
	struct label label = { "-" };
	double rate;

	if (!lasts(tally))
		return label;
	rate = (double)count / seconds_of(tally);
	if (rate >= 100 && rate < 1e18)
		return format_count((uint64_t)llround(rate));
	snprintf(label.text, sizeof(label.text), "%.3g", rate);
	return label;
}

static void write_chart(struct buffer *out, const struct tally *tally, const struct tally_row *row)
{
	double rates[CHART_COLUMNS], highest = 0;

	tally_profile(tally, row, rates, CHART_COLUMNS);
	for (size_t i = 0; i < CHART_COLUMNS; i++)
		highest = MAX(highest, rates[i]);
	for (size_t i = 0; i < CHART_COLUMNS; i++)
		buffer_puts(out, level_glyph(scale(rates[i], highest, LEVELS)));
}

struct widths {
	int name, count, rate;
};

/* The total has the widest numbers, but for rates below 1. */
static struct widths measure_columns(struct buffer *out, const struct tally *tally)
{
	size_t name = strlen("Event"), start = out->size;
	const struct tally_row *row;

	list_for_each(row, &tally->rows) {
		size_t width = render_printable(out, text_bytes(row->name), "");

		name = MAX(name, MIN(width, WIDEST_NAME));
		buffer_truncate(out, start);
	}
	return (struct widths){
		(int)name,
		(int)MAX(strlen(format_count(tally->total.count).text), strlen("Count")),
		(int)MAX(strlen(format_rate(tally, tally->total.count).text), strlen("Events/s")),
	};
}

static void write_row(struct buffer *out, const struct tally *tally, const struct tally_row *row,
		      struct widths widths)
{
	size_t width = render_printable(out, text_bytes(row->name), "");

	buffer_printf(out, "%*s  %*s  %*s  %11s  ",
		      widths.name - (int)MIN(width, (size_t)widths.name), "", widths.count,
		      format_count(row->count).text, widths.rate,
		      format_rate(tally, row->count).text, format_size(row->bytes).text);
	if (lasts(tally))
		write_chart(out, tally, row);
	end_line(out);
}

static void write_losses(struct buffer *out, uint64_t recorded, struct losses losses)
{
	buffer_printf(out, "\nLost: %s event%s", format_count(losses.events).text,
		      plural(losses.events));
	if (losses.events && recorded)
		buffer_printf(out, " (%.3g%%)",
			      100 * (double)losses.events /
				      ((double)losses.events + (double)recorded));
	if (losses.packets)
		buffer_printf(out, " and %s whole packet%s", format_count(losses.packets).text,
			      plural(losses.packets));
	if (losses.earlier)
		buffer_printf(out, "; %s event%s before the trace's first packet",
			      format_count(losses.earlier).text, plural(losses.earlier));
	buffer_puts(out, "\n");
}

void summarize_tally(struct buffer *out, const struct tally *tally, struct losses losses, bool gmt)
{
	struct widths widths = measure_columns(out, tally);
	const struct tally_row *row;

	if (tally->span.begin <= tally->span.end)
		write_span(out, tally, gmt);
	buffer_printf(out, "%-*s  %*s  %*s  %11s  %s", widths.name, "Event", widths.count, "Count",
		      widths.rate, "Events/s", "Size", lasts(tally) ? "Over time" : "");
	end_line(out);
	list_for_each(row, &tally->rows)
		write_row(out, tally, row, widths);
	write_row(out, tally, &tally->total, widths);
	write_losses(out, tally->total.count, losses);
}

static struct label format_value(const struct measure *measure, number value)
{
	struct label label;

	if (measure->real_bits &&
	    !(measure->has_integers && value == truncl(value) && fabsl(value) <= UINT64_MAX))
		return format_real((double)value, measure->real_bits);
	snprintf(label.text, sizeof(label.text), "%s%.30s", value < 0 ? "-" : "",
		 format_count((uint64_t)fabsl(value)).text);
	return label;
}

/* Without the digits that would claim more than is known. */
static struct label format_rounded(number value)
{
	struct label label;

	snprintf(label.text, sizeof(label.text), "%.6Lg", value);
	return label;
}

static struct label format_mean(const struct measure *measure)
{
	number mean = measure->distribution.sum / measure->distribution.count;
	number hundredths = roundl(fabsl(mean) * 100);
	struct label label;

	if (measure->real_bits || fabsl(mean) < 1000)
		return format_rounded(mean);
	if (fabsl(mean) >= 1e12)
		return format_value(measure, roundl(mean));
	snprintf(label.text, sizeof(label.text), "%.24s.%02u",
		 format_value(measure, copysignl(floorl(hundredths / 100), mean)).text,
		 (unsigned)fmodl(hundredths, 100) % 100);
	return label;
}

static void write_percentiles(struct buffer *out, const struct measure *measure)
{
	static const unsigned thousandths[] = { 500, 900, 950, 990, 999 };
	const struct distribution *distribution = &measure->distribution;
	bool rounded = measure->real_bits && !distribution_is_exact(distribution);
	struct {
		struct label name, value;
	} lines[ARRAY_SIZE(thousandths) + 3] = {
		{ { "min" }, format_value(measure, distribution->min) },
		[ARRAY_SIZE(thousandths) + 1] = { { "max" },
						  format_value(measure, distribution->max) },
		{ { "mean" }, format_mean(measure) },
	};
	size_t width = 0;

	for (size_t i = 0; i < ARRAY_SIZE(thousandths); i++) {
		number value = distribution_quantile(distribution, thousandths[i]);

		snprintf(lines[i + 1].name.text, sizeof(struct label), "p%g",
			 thousandths[i] / 10.0);
		lines[i + 1].value = rounded ? format_rounded(value) : format_value(measure, value);
	}
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		width = MAX(width, strlen(lines[i].value.text));
	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		buffer_printf(out, "  %-5s  %*s\n", lines[i].name.text, (int)width,
			      lines[i].value.text);
}

static struct label format_row_end(const struct measure *measure, const struct histogram *histogram,
				   size_t row)
{
	if (row + 1 == histogram->count)
		return format_value(measure, measure->distribution.max);
	return format_value(measure, histogram->rows[row + 1].low - !measure->real_bits);
}

static void write_histogram(struct buffer *out, const struct measure *measure)
{
	size_t low_width = 0, high_width = 0;
	struct histogram histogram;
	uint64_t highest = 0;

	histogram_build(&histogram, &measure->distribution, !measure->real_bits);
	for (size_t i = 0; i < histogram.count; i++) {
		low_width =
			MAX(low_width, strlen(format_value(measure, histogram.rows[i].low).text));
		high_width = MAX(high_width, strlen(format_row_end(measure, &histogram, i).text));
		highest = MAX(highest, histogram.rows[i].count);
	}
	for (size_t i = 0; i < histogram.count; i++) {
		const struct histogram_row *row = &histogram.rows[i];

		buffer_printf(out, "  %*s .. %*s  %*s  ", (int)low_width,
			      format_value(measure, row->low).text, (int)high_width,
			      format_row_end(measure, &histogram, i).text,
			      (int)strlen(format_count(highest).text),
			      format_count(row->count).text);
		for (size_t left = scale((double)row->count, (double)highest, BAR_COLUMNS); left;
		     left--)
			buffer_puts(out, level_glyph(LEVELS));
		end_line(out);
	}
}

void summarize_measure(struct buffer *out, const struct measure *measure)
{
	const struct distribution *distribution = &measure->distribution;

	buffer_puts(out, "\n");
	render_printable(out, text_bytes(measure->name), "");
	buffer_printf(out, ": %s value%s", format_count(distribution->count).text,
		      plural(distribution->count));
	if (distribution->not_finite)
		buffer_printf(out, ", without %s NaN or infinite",
			      format_count(distribution->not_finite).text);
	if (!distribution_is_exact(distribution))
		buffer_puts(out, " (percentiles and histogram within 0.1%)");
	buffer_puts(out, "\n");
	if (!distribution->count)
		return;
	write_percentiles(out, measure);
	buffer_puts(out, "\n");
	write_histogram(out, measure);
}
