#include "cli/map/tables.h"

#include <inttypes.h>
#include <string.h>

#include "analysis/render.h"
#include "analysis/text/digits.h"
#include "cli/grid.h"
#include "cli/terminal.h"

struct label format_counter(int64_t value)
{
	char digits[DIGITS_ROOM + 1];
	const char *end = put_signed(digits, value), *first = digits + (value < 0);
	struct label label = { 0 };
	char *out = label.text;

	for (const char *at = digits; at < end; at++) {
		if (at > first && (end - at) % 3 == 0 && end - first > 4)
			*out++ = ',';
		*out++ = *at;
	}
	return label;
}

const char *overflow_mark(bool has_overflow)
{
	if (!has_overflow)
		return "";
	return terminal_has_symbols() ? "✔" : "*";
}

static const char *key_cell(const void *row, struct label *scratch UNUSED)
{
	return ((const struct map_row *)row)->key;
}

static const char *value_cell(const void *row, struct label *scratch)
{
	*scratch = format_counter(((const struct map_row *)row)->value);
	return scratch->text;
}

static const char *overflow_cell(const void *row, struct label *scratch UNUSED)
{
	return overflow_mark(((const struct map_row *)row)->has_overflow);
}

int tables_print_rows(const struct map_table *table, FILE *stream, struct error *err)
{
	static const struct grid_column key = { "Key", GRID_LEFT, true, key_cell };
	static const struct grid_column value = { "Value", GRID_RIGHT, false, value_cell };
	static const struct grid_column overflow = { "Overflow?", GRID_CENTER, false,
						     overflow_cell };
	const struct grid grid = {
		.columns = { &key, &value, &overflow },
		.rows = table->rows,
		.row_count = table->row_count,
		.row_size = sizeof(*table->rows),
		.width = terminal_columns(stream),
	};

	return grid_print(&grid, stream, err);
}

static void put_name(struct buffer *out, const char *before, const char *name, const char *after)
{
	buffer_printf(out, "%s`", before);
	render_printable(out, text_bytes(name), "");
	buffer_printf(out, "`%s", after);
}

static void put_group(struct buffer *out, const struct map_group *group)
{
	if (group->type == MAP_GROUP_KERNEL)
		return;
	if (group->type == MAP_GROUP_SHARED) {
		buffer_puts(out, ", shared counters");
		return;
	}
	buffer_printf(out, ", %s ID %" PRIu64, group->type == MAP_GROUP_USER ? "user" : "process",
		      group->owner_id);
	if (group->owner_name && *group->owner_name)
		put_name(out, " (", group->owner_name, ")");
	buffer_printf(out, " (%d-bit int. values)", group->value_type == MAP_VALUE_32 ? 32 : 64);
}

struct page {
	const char *session;
	bool has_table;
};

static int print_table(const struct map_table *table, void *context, struct error *err)
{
	struct page *page = context;
	struct buffer heading = { 0 };
	int result;

	put_name(&heading, "Recording session ", page->session, ":\n");
	buffer_puts(&heading, domain_titles[table->contents->channel.domain]);
	put_name(&heading, " map channel ", table->contents->channel.name, "");
	if (table->group)
		put_group(&heading, table->group);
	if (table->cpu != MAP_NO_CPU)
		buffer_printf(&heading, ", CPU %d", table->cpu);
	result = buffer_check(&heading, err);
	if (!result)
		printf("%s%s:\n", page->has_table ? "\n" : "", heading.data);
	buffer_release(&heading);
	page->has_table = true;
	return result ? result : tables_print_rows(table, stdout, err);
}

int tables_print(const char *session, const struct list *maps, const struct map_query *query,
		 struct error *err)
{
	struct page page = { session };

	if (map_query_run(query, maps, print_table, &page, err))
		return -1;
	if (!page.has_table)
		puts("Nothing to show!");
	return 0;
}
