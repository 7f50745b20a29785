#include "cli/map/frame.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <time.h>

#include "analysis/render.h"
#include "cli/grid.h"
#include "cli/map/tables.h"

const char *const rated_order_names[] = { "rate", "value", "key", NULL };

static struct label format_rate(double rate)
{
	struct label label = { "-" };

	if (isnan(rate))
		return label;
	if (rate == 0 || rate >= 99.95)
		return format_counter((int64_t)MIN(rate + 0.5, 1e18));
	snprintf(label.text, sizeof(label.text), "%.*f", rate < 0.05 ? 3 : 1, rate);
	return label;
}

static const struct rated_row *row_at(const void *item)
{
	return *(const struct rated_row *const *)item;
}

static const char *channel_cell(const void *item, struct label *scratch UNUSED)
{
	return row_at(item)->table->contents->channel.name;
}

static const char *owner_cell(const void *item, struct label *scratch)
{
	const struct map_group *group = row_at(item)->table->group;

	if (!map_group_has_owner(group))
		return group->type == MAP_GROUP_SHARED ? "shared" : "kernel";
	snprintf(scratch->text, sizeof(scratch->text), "%" PRIu64 "%s%s", group->owner_id,
		 group->owner_name ? " " : "", group->owner_name ? group->owner_name : "");
	return scratch->text;
}

static const char *cpu_cell(const void *item, struct label *scratch)
{
	*scratch = format_counter(row_at(item)->table->cpu);
	return row_at(item)->table->cpu == MAP_NO_CPU ? "" : scratch->text;
}

static const char *key_cell(const void *item, struct label *scratch UNUSED)
{
	return row_at(item)->key;
}

static const char *value_cell(const void *item, struct label *scratch)
{
	*scratch = format_counter(row_at(item)->value);
	return scratch->text;
}

static const char *rate_cell(const void *item, struct label *scratch)
{
	*scratch = format_rate(row_at(item)->rate);
	return scratch->text;
}

static const char *overflow_cell(const void *item, struct label *scratch UNUSED)
{
	return overflow_mark(row_at(item)->has_overflow);
}

static int print_rows(const struct frame *frame, const struct viewport *viewport, FILE *stream,
		      struct error *err)
{
	static const struct grid_column columns[] = {
		{ "Channel", GRID_LEFT, true, channel_cell },
		{ "Owner", GRID_LEFT, true, owner_cell },
		{ "CPU", GRID_RIGHT, false, cpu_cell },
		{ "Key", GRID_LEFT, true, key_cell },
		{ "Value", GRID_RIGHT, false, value_cell },
		{ "Per second", GRID_RIGHT, false, rate_cell },
		{ "Overflow?", GRID_CENTER, false, overflow_cell },
	};
	struct grid grid = {
		.rows = frame->sorted + viewport->first_row,
		.row_count =
			MIN(viewport->row_count, frame->reading.row_count - viewport->first_row),
		.row_size = sizeof(void *),
		.width = viewport->width,
		.cuts = true,
	};
	bool has_overflow = false;

	for (size_t i = 0; i < grid.row_count; i++)
		has_overflow |= frame->sorted[viewport->first_row + i]->has_overflow;

	const bool is_shown[ARRAY_SIZE(columns)] = {
		frame->reading.maps.count > 1,
		frame->level >= MAP_LEVEL_OWNER,
		frame->level == MAP_LEVEL_CPU,
		true,
		true,
		true,
		has_overflow,
	};

	for (size_t i = 0, count = 0; i < ARRAY_SIZE(columns); i++)
		if (is_shown[i])
			grid.columns[count++] = &columns[i];
	return grid_print(&grid, stream, err);
}

static void put_summary(const struct frame *frame, struct buffer *out)
{
	const struct map_reading *reading = &frame->reading;
	const time_t now = time(NULL);
	double total = NAN;
	char clock[16];

	for (size_t i = 0; i < reading->row_count; i++)
		if (!isnan(reading->rows[i].rate))
			total = (isnan(total) ? 0 : total) + reading->rows[i].rate;
	strftime(clock, sizeof(clock), "%H:%M:%S", localtime_r(&now, &(struct tm){ 0 }));
	buffer_printf(out, "%s  Session `", clock);
	render_printable(out, text_bytes(frame->session->name), "");
	buffer_printf(out, "`%s: %s counter%s", frame->session->active ? "" : " (stopped)",
		      format_count(reading->row_count).text, plural(reading->row_count));
	if (!isnan(total))
		buffer_printf(out, ", %s per second", format_rate(total).text);
	buffer_puts(out, "\n");
}

static void put_map_warning(const struct map_channel *map, const char *trouble, uint64_t count,
			    struct buffer *out)
{
	buffer_puts(out, "Warning: map channel `");
	render_printable(out, text_bytes(map->name), "");
	buffer_printf(out, "` %s %s\n", trouble, format_count(count).text);
}

/* A warning on standard error would spoil the screen, so these are part of the picture. */
static size_t put_warnings(const struct frame *frame, struct buffer *out)
{
	const struct map_contents *contents;
	size_t count = 0;

	list_for_each(contents, &frame->reading.maps) {
		const struct map_channel *map = &contents->channel;

		if (map->stats.is_full)
			put_map_warning(map, "is full; not counted:", map->stats.uncounted, out);
		if (map->stats.skipped)
			put_map_warning(map, "may have missed up to", map->stats.skipped, out);
		count += map->stats.is_full + !!map->stats.skipped;
	}
	if (frame->session->unplanned) {
		buffer_printf(out, "Warning: fired while the daemon was out of reach: %s\n",
			      format_count(frame->session->unplanned).text);
		count++;
	}
	return count;
}

size_t frame_overhead(const struct frame *frame)
{
	struct buffer unused = { 0 };
	size_t warnings = put_warnings(frame, &unused);

	buffer_release(&unused);
	return 1 + warnings + GRID_FRAME_LINES;
}

int frame_print(const struct frame *frame, const struct viewport *viewport, FILE *stream,
		struct error *err)
{
	struct buffer heading = { 0 };
	int result;

	put_summary(frame, &heading);
	put_warnings(frame, &heading);
	if (!frame->reading.row_count)
		buffer_puts(&heading, frame->session->map_channels.count
					      ? "Nothing to show yet.\n"
					      : "The session has no map channel.\n");
	result = buffer_check(&heading, err);
	if (!result)
		fputs(heading.data, stream);
	buffer_release(&heading);
	return result || !frame->reading.row_count ? result
						   : print_rows(frame, viewport, stream, err);
}

int frame_sort(struct frame *frame, struct error *err)
{
	free(frame->sorted);
	frame->sorted = map_reading_sort(&frame->reading, frame->order, frame->is_descending, err);
	return frame->sorted ? 0 : -1;
}

void frame_release(struct frame *frame)
{
	session_free(frame->session);
	map_reading_release(&frame->reading);
	free(frame->sorted);
}
