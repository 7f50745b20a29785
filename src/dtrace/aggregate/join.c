/* Several aggregations as the columns of one table, with a line for each key that any has. */
#include <stdlib.h>

#include "dtrace/aggregate/order.h"

struct joined {
	dtrace_hdl_t *dtp;
	size_t width;
	struct entry **blanks;	/* what a column shows for a key that it lacks */
	struct list aggregates; /* each once */
	struct order order;
	size_t first_column;  /* of those whose values are compared, in a circle */
	struct ranked *cells; /* each line is its key, then its columns */
	size_t line_count;
};

static int add_column(struct joined *table, size_t column, dtrace_aggvarid_t id)
{
	struct aggregate *aggregate = aggregate_find(table->dtp, id);

	if (!aggregate || !(table->blanks[column] = entry_create_blank(table->dtp, aggregate)))
		return -1;
	list_remove(&table->aggregates, aggregate);
	return list_append(&table->aggregates, aggregate, &table->dtp->error);
}

static struct ranked rank_entry(struct entry *entry)
{
	return (struct ranked){
		.rank = rank_of(&entry->aggregate->source->aggregator, entry_values(entry)),
		.entry = entry,
	};
}

static bool starts_line(const struct selection *by_key, size_t index)
{
	return !index ||
	       keys_compare(by_key->items[index - 1].entry, by_key->items[index].entry, 0);
}

static int fill(struct joined *table, const struct selection *by_key)
{
	size_t stride = 1 + table->width, count = 0;
	struct ranked *line = NULL;

	for (size_t i = 0; i < by_key->count; i++)
		count += starts_line(by_key, i);
	table->cells = calloc(count + 1, stride * sizeof(*table->cells));
	if (!table->cells)
		return handle_fail(table->dtp, EDT_NOMEM);
	for (size_t i = 0; i < by_key->count; i++) {
		struct entry *entry = by_key->items[i].entry;

		if (!line || starts_line(by_key, i)) {
			line = &table->cells[table->line_count++ * stride];
			line->entry = entry;
			line->prefix = i;
			for (size_t column = 0; column < table->width; column++)
				line[1 + column].entry = table->blanks[column];
		}
		for (size_t column = 0; column < table->width; column++)
			if (table->blanks[column]->aggregate == entry->aggregate)
				line[1 + column] = rank_entry(entry);
	}
	return 0;
}

static int compare_lines(const void *left, const void *right, void *context)
{
	const struct joined *table = context;
	const struct ranked *one = table->order.is_reversed ? right : left;
	const struct ranked *other = table->order.is_reversed ? left : right;
	int result = 0;

	for (size_t i = 0; i < table->width && !table->order.by_key && !result; i++) {
		size_t column = 1 + (table->first_column + i) % table->width;

		result = rank_compare(&one[column].rank, &other[column].rank);
	}
	/* The lines were made in the order of their keys, and are numbered so. */
	if (!result && !table->order.first_key)
		return (one->prefix > other->prefix) - (one->prefix < other->prefix);
	return result ? result : keys_compare(one->entry, other->entry, table->order.first_key);
}

static int build(struct joined *table, const dtrace_aggvarid_t *ids)
{
	static const struct order by_key = { .by_key = true, .mixes = true };
	struct selection selection;
	int result;

	for (size_t i = 0; i < table->width; i++)
		if (add_column(table, i, ids[i]))
			return -1;
	if (entries_select(table->dtp, &table->aggregates, &by_key, &selection))
		return -1;
	result = fill(table, &selection);
	free(selection.items);
	if (!result)
		qsort_r(table->cells, table->line_count, (1 + table->width) * sizeof(*table->cells),
			compare_lines, table);
	return result;
}

static int visit_lines(const struct joined *table, const dtrace_aggdata_t **rows,
		       dtrace_aggregate_walk_joined_f *visit, void *arg)
{
	size_t stride = 1 + table->width;

	for (size_t line = 0; line < table->line_count; line++) {
		int answer;

		for (size_t i = 0; i < stride; i++)
			rows[i] = &table->cells[line * stride + i].entry->row;
		answer = visit(rows, (int)stride, arg);
		if (answer == DTRACE_AGGWALK_ERROR || answer == DTRACE_AGGWALK_ABORT)
			return handle_fail(table->dtp,
					   answer == DTRACE_AGGWALK_ABORT ? EDT_DIRABORT : errno);
	}
	return 0;
}

int dtrace_aggregate_walk_joined(dtrace_hdl_t *dtp, dtrace_aggvarid_t *variables, int count,
				 dtrace_aggregate_walk_joined_f *visit, void *arg)
{
	struct joined table = { dtp, count };
	const dtrace_aggdata_t **rows;
	dtrace_optval_t position;
	int result;

	if (!dtp || !variables || count <= 0 || !visit)
		return dtp ? handle_fail(dtp, EINVAL) : -1;
	position = option_or(&dtp->options, DTRACEOPT_AGGSORTPOS, 0);
	table.first_column = position < count ? position : 0;
	table.order = order_of_options(&dtp->options);
	table.blanks = calloc(table.width, sizeof(*table.blanks));
	rows = calloc(1 + table.width, sizeof(*rows));
	if (!table.blanks || !rows)
		result = handle_fail(dtp, EDT_NOMEM);
	else
		result = build(&table, variables) ? -1 : visit_lines(&table, rows, visit, arg);
	for (size_t i = 0; table.blanks && i < table.width; i++)
		free(table.blanks[i]);
	free(table.blanks);
	free(table.cells);
	free(rows);
	list_release(&table.aggregates, NULL);
	return result;
}
