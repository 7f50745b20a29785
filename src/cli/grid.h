/*
 * Prints LTTng's boxed tables. No cell is stored: each is asked for twice, to measure it and then
 * to print it. Any bytes may be in a cell; what a terminal would obey is spelled out.
 */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/units.h"

#define GRID_MAX_COLUMNS 8

enum grid_alignment {
	GRID_LEFT,
	GRID_CENTER,
	GRID_RIGHT
};

struct grid_column {
	const char *title;
	enum grid_alignment alignment;
	bool is_elastic; /* it narrows when the table is too wide */
	/* The text of the cell, which may be built in `scratch`. */
	const char *(*cell)(const void *row, struct label *scratch);
};

struct grid {
	const struct grid_column *columns[GRID_MAX_COLUMNS + 1]; /* up to NULL */
	const void *rows;
	size_t row_count, row_size;
	size_t width; /* that the table may take, or SIZE_MAX */
	bool cuts;    /* a cell that is too long is cut, not wrapped */
};

/* The lines that a table has beside those of its rows. */
#define GRID_FRAME_LINES 4

int grid_print(const struct grid *grid, FILE *stream, struct error *err);
