#include "analysis/maps/rates.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/maps/order.h"

struct collector {
	struct map_reading *reading;
	struct buffer rows;
};

static int collect(const struct map_table *table, void *context, struct error *err)
{
	struct collector *collector = context;
	struct map_table *heading = malloc(sizeof(*heading));

	if (!heading || list_append(&collector->reading->tables, heading, err)) {
		free(heading);
		return error_no_memory(err);
	}
	*heading = (struct map_table){ table->contents, table->group, table->cpu };
	for (const struct map_row *row = table->rows; row < table->rows + table->row_count; row++) {
		const struct rated_row rated = { heading, row->key, row->value, NAN,
						 row->has_overflow };

		buffer_append(&collector->rows, &rated, sizeof(rated));
	}
	return buffer_check(&collector->rows, err);
}

static int compare_places(const struct rated_row *one, const struct rated_row *other)
{
	int order = map_table_compare(one->table, other->table);

	return order ? order : strcmp(one->key, other->key);
}

static double growth(const struct rated_row *row, int64_t before)
{
	uint64_t difference = (uint64_t)row->value - (uint64_t)before;

	if (row->value >= before)
		return (double)difference;
	/* Wrapping around takes more than half of the range off; anything else is a removal. */
	if (row->has_overflow && row->table->contents->channel.value_type == MAP_VALUE_32 &&
	    -difference > INT32_MAX)
		return (uint32_t)difference;
	return NAN;
}

/* Both readings have their rows in the same order, so one pass pairs them. */
static void set_rates(struct map_reading *reading, const struct map_reading *previous)
{
	const double seconds = (double)(reading->time_ns - previous->time_ns) / NS_PER_S;
	size_t old = 0;

	for (size_t i = 0; i < reading->row_count; i++) {
		struct rated_row *row = &reading->rows[i];
		int order = 1;

		while (old < previous->row_count &&
		       (order = compare_places(&previous->rows[old], row)) < 0)
			old++;
		row->rate = growth(row, order ? 0 : previous->rows[old++].value) / seconds;
	}
}

int map_reading_rate(struct map_reading *reading, const struct map_reading *previous,
		     const struct map_query *query, struct error *err)
{
	struct collector collector = { reading };
	int result = map_query_run(query, &reading->maps, collect, &collector, err);

	reading->rows = (void *)collector.rows.data;
	reading->row_count = collector.rows.size / sizeof(*reading->rows);
	if (!result && previous->time_ns)
		set_rates(reading, previous);
	return result;
}

struct sorting {
	enum rated_order order;
	bool is_descending;
};

static double known_rate(const struct rated_row *row)
{
	return isnan(row->rate) ? 0 : row->rate;
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct rated_row *one = *(const struct rated_row *const *)left;
	const struct rated_row *other = *(const struct rated_row *const *)right;
	const struct sorting *sorting = context;
	int order = sorting->order == BY_RATE ? COMPARE(known_rate(one), known_rate(other)) : 0;

	if (!order)
		order = sorting->order == BY_KEY ? strcmp(one->key, other->key)
						 : COMPARE(one->value, other->value);
	if (!order)
		return COMPARE(one, other);
	return sorting->is_descending ? -order : order;
}

const struct rated_row **map_reading_sort(const struct map_reading *reading, enum rated_order order,
					  bool is_descending, struct error *err)
{
	const struct rated_row **sorted = calloc(reading->row_count + 1, sizeof(void *));

	if (!sorted) {
		error_no_memory(err);
		return NULL;
	}
	for (size_t i = 0; i < reading->row_count; i++)
		sorted[i] = &reading->rows[i];
	qsort_r(sorted, reading->row_count, sizeof(void *), compare_rows,
		&(struct sorting){ order, is_descending });
	return sorted;
}

void map_reading_release(struct map_reading *reading)
{
	schema_release_list(&map_contents_schema, &reading->maps);
	list_release(&reading->tables, free);
	free(reading->rows);
	*reading = (struct map_reading){ 0 };
}
