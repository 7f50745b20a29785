/* How fast counters grow, from one reading of a session's maps to the next. */
#pragma once

#include "analysis/maps/query.h"

struct rated_row {
	const struct map_table *table; /* without its rows */
	const char *key;
	int64_t value;
	double rate; /* a second; NAN at the first reading, and for a value that went down */
	bool has_overflow;
};

/* All zeros is a reading that was never taken. */
struct map_reading {
	struct list maps; /* of struct map_contents, as maps_sort() leaves them */
	uint64_t time_ns;

	struct list tables;
	struct rated_row *rows; /* by table, then by key */
	size_t row_count;
};

enum rated_order {
	BY_RATE,
	BY_VALUE,
	BY_KEY
};

/* Makes the rows from the maps and the time. The query must neither sort nor limit. */
int map_reading_rate(struct map_reading *reading, const struct map_reading *previous,
		     const struct map_query *query, struct error *err);
/* A pointer to each row, in an array for free(); or NULL. */
const struct rated_row **map_reading_sort(const struct map_reading *reading, enum rated_order order,
					  bool is_descending, struct error *err);
void map_reading_release(struct map_reading *reading);
