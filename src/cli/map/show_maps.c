#include "cli/map/commands.h"
#include "cli/map/selection.h"
#include "cli/map/tables.h"
#include "cli/mi/maps.h"

enum {
	SORT_BY = SELECTION_FIRST_OWN,
	SORT_ORDER,
	LIMIT,
};

static const struct command_option options[] = {
	SELECTION_OPTIONS,
	{ SORT_BY, "sort-by", "COLUMN", "Sort by `key` (default) or by `value`" },
	{ SORT_ORDER, "sort-order", "ORDER", "`asc` (default) or `desc`" },
	{ LIMIT, "limit", "COUNT", "Show only the first COUNT rows of each table" },
	{ 0 },
};

static int read_order(const struct arguments *arguments, struct map_query *query, struct error *err)
{
	static const char *const columns[] = { "key", "value", NULL };
	static const char *const orders[] = { "asc", "desc", NULL };
	const struct given_option *limit = arguments_find(arguments, LIMIT);
	int column, order;

	if ((column = arguments_choose(arguments, SORT_BY, columns, err)) < 0 ||
	    (order = arguments_choose(arguments, SORT_ORDER, orders, err)) < 0)
		return -1;
	query->by_value = column;
	query->is_descending = order;
	return limit ? option_number(limit, 1, &query->limit, err) : 0;
}

static int run(struct arguments *arguments, struct error *err)
{
	struct selection selection = { 0 };
	struct session *session = NULL;
	struct list maps = { 0 };
	int result = -1;

	if (!selection_read(arguments, &selection, err) &&
	    !read_order(arguments, &selection.query, err))
		session = selection_fetch(&selection, &maps, err);
	if (session) {
		result = (mi_output ? mi_show_maps : tables_print)(session->name, &maps,
								   &selection.query, err);
		maps_warn(session, &maps);
	}
	schema_release_list(&map_contents_schema, &maps);
	session_free(session);
	selection_release(&selection);
	return result;
}

const struct command show_maps_command = {
	.name = "show-maps",
	.summary = "Show the counters of a session",
	.usage = "[OPTIONS]",
	.description =
		"Shows a table of keys and values for each map channel, each owner (a user, a\n"
		"process, or the channel's shared counters) or each CPU of each owner.\n"
		"Options that select may be repeated. A counter must be among the channels, the\n"
		"owners, the CPUs and the keys that are named; where none is named, all are taken.",
	.example = "sillage show-maps --per=owner --sort-by=value --sort-order=desc --limit=5",
	.options = options,
	.run = run,
};
