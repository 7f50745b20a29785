/* One picture of `watch`: a summary, then a single table of counters and their rates. */
#pragma once

#include <stdio.h>

#include "analysis/maps/rates.h"
#include "model/session.h"

extern const char *const rated_order_names[];

struct frame {
	struct session *session;
	struct map_reading reading;
	enum map_level level;

	enum rated_order order;
	bool is_descending;
	const struct rated_row **sorted;
};

/* The part of a frame to print. */
struct viewport {
	size_t first_row, row_count;
	size_t width; /* or SIZE_MAX */
};

/* To call after a change to the reading or to the order. */
int frame_sort(struct frame *frame, struct error *err);
/* How many lines are printed beside those of the rows. */
size_t frame_overhead(const struct frame *frame);
int frame_print(const struct frame *frame, const struct viewport *viewport, FILE *stream,
		struct error *err);
void frame_release(struct frame *frame);
