/* One CSV table for all events. Text is always quoted, and numbers never are. */
#include <csv.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/export/csv_text.h"
#include "analysis/export/format.h"
#include "analysis/export/sheet.h"
#include "analysis/render.h"

static const char *const fixed_columns[] = { "time_ns", "event", "origin", NULL };

struct csv {
	struct buffer *out;
	struct sheet sheet;
	struct cell_reader reader;
	struct buffer scratch;
};

struct csv_plan {
	struct buffer heading; /* the fixed cells after the time */
	struct row row;
};

/* Looking past apostrophes lets a program tell ours from the user's, and take it off again. */
static bool looks_like_formula(const char *text)
{
	text += strspn(text, "' \n");
	return *text && strchr("=+-@\t\r", *text);
}

void csv_write_text(struct buffer *cell, struct buffer *out, const char *text)
{
	size_t most;
	char *end;

	buffer_truncate(cell, 0);
	buffer_puts(cell, looks_like_formula(text) ? "'" : "");
	render_utf8(cell, text_bytes(text));
	out->failed |= cell->failed;
	most = 2 * cell->size + 2;
	end = buffer_reserve(out, most);
	if (!end)
		return;
	out->size += csv_write(end, most, cell->data, cell->size);
	buffer_puts(out, "");
}

static void write_datum(struct csv *csv, struct datum datum)
{
	const struct ctf_value *value = datum.value;

	switch (datum.kind) {
	case DATUM_ABSENT:
		break;
	case DATUM_SIGNED:
		render_signed(csv->out, value->s);
		break;
	case DATUM_UNSIGNED:
		render_unsigned(csv->out, value->u);
		break;
	case DATUM_REAL:
		buffer_puts(csv->out, format_real(value->real, value->type->bits).text);
		break;
	case DATUM_TEXT:
		/* The JSON of a variant may be a negative number, which needs no guard. */
		if (value->type->kind == CTF_VARIANT && *(const char *)datum.text.data == '-')
			buffer_puts(csv->out, datum.text.data);
		else
			csv_write_text(&csv->scratch, csv->out, datum.text.data);
		break;
	case DATUM_BLOB:
		buffer_puts(csv->out, "\"");
		render_hex(csv->out, (struct bytes){ value->data, value->count });
		buffer_puts(csv->out, "\"");
		break;
	}
}

static int csv_begin(void *state, const struct export_options *options, struct outlet *outlet,
		     struct error *err)
{
	struct csv *csv = state;
	const struct ctf_event_class *class;
	const struct column *column;

	csv->out = &outlet->text;
	list_for_each(class, options->classes)
		if (sheet_add_class(&csv->sheet, class, err))
			return -1;
	if (sheet_name_columns(&csv->sheet, fixed_columns, err))
		return -1;
	for (size_t i = 0; fixed_columns[i]; i++) {
		buffer_puts(csv->out, i ? "," : "");
		csv_write_text(&csv->scratch, csv->out, fixed_columns[i]);
	}
	list_for_each(column, &csv->sheet.columns) {
		buffer_puts(csv->out, ",");
		csv_write_text(&csv->scratch, csv->out, column->name);
	}
	buffer_puts(csv->out, "\n");
	return 0;
}

static int csv_plan(void *state, const struct export_item *item, struct error *err)
{
	struct csv *csv = state;
	struct csv_plan *plan = item->plan;

	buffer_puts(&plan->heading, ",");
	csv_write_text(&csv->scratch, &plan->heading, item->event->class->name);
	buffer_puts(&plan->heading, ",");
	csv_write_text(&csv->scratch, &plan->heading, item->origin);
	if (buffer_check(&plan->heading, err))
		return -1;
	return sheet_find_row(&csv->sheet, item->event->class, &plan->row, err);
}

static void write_commas(struct buffer *out, size_t count)
{
	char *end = buffer_reserve(out, count);

	if (!end)
		return;
	memset(end, ',', count);
	end[count] = '\0';
	out->size += count;
}

static int csv_write_row(void *state, const struct export_item *item, struct error *err)
{
	struct csv *csv = state;
	const struct csv_plan *plan = item->plan;
	size_t written = 0;

	if (event_has_time(item->event))
		render_signed(csv->out, item->event->time);
	buffer_append(csv->out, plan->heading.data, plan->heading.size);
	for (size_t i = 0; i < plan->row.count; i++) {
		const struct cell *cell = &plan->row.cells[i];

		write_commas(csv->out, cell->column->index + 1 - written);
		written = cell->column->index + 1;
		write_datum(csv, cell_read(&csv->reader, cell, item->event));
	}
	write_commas(csv->out, csv->sheet.columns.count - written);
	buffer_puts(csv->out, "\n");
	return buffer_check(&csv->reader.text, err);
}

static void csv_release_plan(void *opaque)
{
	struct csv_plan *plan = opaque;

	buffer_release(&plan->heading);
	free(plan->row.cells);
}

static void csv_release(void *state)
{
	struct csv *csv = state;

	sheet_release(&csv->sheet);
	cell_reader_release(&csv->reader);
	buffer_release(&csv->scratch);
}

const struct export_format csv_format = {
	.name = "csv",
	.target = EXPORT_TO_TEXT,
	.state_size = sizeof(struct csv),
	.plan_size = sizeof(struct csv_plan),
	.begin = csv_begin,
	.plan = csv_plan,
	.write = csv_write_row,
	.release_plan = csv_release_plan,
	.release = csv_release,
};
