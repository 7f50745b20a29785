#include "cli/grid.h"

#include <string.h>

#include "analysis/render.h"
#include "cli/terminal.h"

#define WRITE_SIZE (64 << 10)
/* What the widest character takes. */
#define MIN_WIDTH 2

struct stroke {
	const char *left, *middle, *right;
};

static const struct style {
	struct stroke top, under_titles, bottom, row;
	const char *line, *cut;
} symbols = { { "┏", "┯", "┓" }, { "┣", "┿", "┫" }, { "┗", "┷", "┛" }, { "┃", "│", "┃" }, "━", "…" },
  ascii = { { "+", "+", "+" }, { "+", "+", "+" }, { "+", "+", "+" }, { "|", "|", "|" }, "-", "/" };

struct cell {
	struct bytes rest; /* the text that is still to print */
	size_t rest_width;
	struct label scratch;
	struct buffer printable;
};

struct printer {
	const struct grid *grid;
	const struct style *style;
	size_t count;
	size_t widths[GRID_MAX_COLUMNS];
	struct cell cells[GRID_MAX_COLUMNS];
	struct buffer out;
};

static void cell_set(struct printer *printer, struct cell *cell, const char *text)
{
	size_t plain = 0;

	while (text[plain] >= ' ' && text[plain] <= '~')
		plain++;
	cell->rest = (struct bytes){ text, plain };
	cell->rest_width = plain;
	if (!text[plain])
		return;
	buffer_truncate(&cell->printable, 0);
	cell->rest_width = render_printable(&cell->printable, text_bytes(text), "");
	cell->rest = buffer_bytes(&cell->printable);
	printer->out.failed |= cell->printable.failed;
}

static void load_titles(struct printer *printer)
{
	for (size_t i = 0; i < printer->count; i++)
		cell_set(printer, &printer->cells[i], printer->grid->columns[i]->title);
}

static void load_row(struct printer *printer, size_t index)
{
	const struct grid *grid = printer->grid;
	const void *row = (const char *)grid->rows + index * grid->row_size;

	for (size_t i = 0; i < printer->count; i++) {
		struct cell *cell = &printer->cells[i];

		cell_set(printer, cell, grid->columns[i]->cell(row, &cell->scratch));
	}
}

static void widen(struct printer *printer)
{
	for (size_t i = 0; i < printer->count; i++)
		printer->widths[i] = MAX(printer->widths[i], printer->cells[i].rest_width);
}

/* Takes one column of the terminal from the widest elastic column that can spare it. */
static bool narrow(struct printer *printer)
{
	size_t *widest = NULL;

	for (size_t i = 0; i < printer->count; i++) {
		const struct grid_column *column = printer->grid->columns[i];
		size_t *width = &printer->widths[i];

		if (column->is_elastic && *width > MAX(strlen(column->title), MIN_WIDTH) &&
		    (!widest || *width > *widest))
			widest = width;
	}
	if (widest)
		--*widest;
	return widest;
}

static void measure(struct printer *printer)
{
	size_t total = 1;

	load_titles(printer);
	widen(printer);
	for (size_t i = 0; i < printer->grid->row_count; i++) {
		load_row(printer, i);
		widen(printer);
	}
	for (size_t i = 0; i < printer->count; i++)
		total += printer->widths[i] + strlen("  |");
	while (total > printer->grid->width && narrow(printer))
		total--;
}

static void put_blanks(struct buffer *out, size_t count)
{
	static const char blanks[] = "                                ";

	for (size_t part; count; count -= part) {
		part = MIN(count, strlen(blanks));
		buffer_append(out, blanks, part);
	}
}

/* Prints as much of the cell as fits on this line. */
static void put_cell(struct printer *printer, size_t index, enum grid_alignment alignment)
{
	struct cell *cell = &printer->cells[index];
	const size_t width = printer->widths[index];
	const bool is_cut = cell->rest_width > width && printer->grid->cuts;
	size_t size = cell->rest.size, spare = width - cell->rest_width, before;

	if (cell->rest_width > width) {
		spare = width - is_cut;
		size = terminal_fit(cell->rest, &spare);
	}
	before = alignment == GRID_LEFT ? 0 : alignment == GRID_CENTER ? spare / 2 : spare;
	put_blanks(&printer->out, 1 + before);
	buffer_append(&printer->out, bytes_take(&cell->rest, size), size);
	cell->rest_width -= width - spare;
	if (is_cut) {
		buffer_puts(&printer->out, printer->style->cut);
		cell->rest.size = 0;
	}
	put_blanks(&printer->out, spare - before + 1);
}

static void put_cells(struct printer *printer, bool are_titles)
{
	const struct stroke *stroke = &printer->style->row;

	for (bool has_more = true; has_more && !printer->out.failed;) {
		has_more = false;
		for (size_t i = 0; i < printer->count; i++) {
			buffer_puts(&printer->out, i ? stroke->middle : stroke->left);
			put_cell(printer, i,
				 are_titles ? GRID_CENTER : printer->grid->columns[i]->alignment);
			has_more |= printer->cells[i].rest.size > 0;
		}
		buffer_puts(&printer->out, stroke->right);
		buffer_puts(&printer->out, "\n");
	}
}

static void put_rule(struct printer *printer, const struct stroke *stroke)
{
	for (size_t i = 0; i < printer->count; i++) {
		buffer_puts(&printer->out, i ? stroke->middle : stroke->left);
		for (size_t n = printer->widths[i] + strlen("  "); n > 0; n--)
			buffer_puts(&printer->out, printer->style->line);
	}
	buffer_printf(&printer->out, "%s\n", stroke->right);
}

static void flush(struct buffer *out, FILE *stream)
{
	if (!out->failed)
		fwrite(out->data, 1, out->size, stream);
	buffer_truncate(out, 0);
}

int grid_print(const struct grid *grid, FILE *stream, struct error *err)
{
	struct printer printer = { grid, terminal_has_symbols() ? &symbols : &ascii };
	int result;

	while (grid->columns[printer.count])
		printer.count++;
	measure(&printer);
	put_rule(&printer, &printer.style->top);
	load_titles(&printer);
	put_cells(&printer, true);
	put_rule(&printer, &printer.style->under_titles);
	for (size_t i = 0; i < grid->row_count; i++) {
		load_row(&printer, i);
		put_cells(&printer, false);
		if (printer.out.size >= WRITE_SIZE)
			flush(&printer.out, stream);
	}
	put_rule(&printer, &printer.style->bottom);
	flush(&printer.out, stream);

	result = buffer_check(&printer.out, err);
	for (size_t i = 0; i < printer.count; i++)
		buffer_release(&printer.cells[i].printable);
	buffer_release(&printer.out);
	return result;
}
