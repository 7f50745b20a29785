#include "cli/mi/maps.h"

#include "analysis/text/digits.h"
#include "ctl/forms/form.h"

struct report {
	const char *session;
	const struct map_query *query;
};

static bool has_owner(const void *group)
{
	return map_group_has_owner(group);
}

/* clang-format off */
#define GROUP(name, member) MEMBER(name, map_group, member)
static const struct form group_form = { ROWS(
	{ GROUP("type", type), FORM_CHOICE, .words = map_group_type_names },
	{ GROUP("effective_value_type", value_type), FORM_CHOICE, .words = map_value_type_names },
	{ GROUP("owner_id", owner_id), FORM_UNSIGNED, .applies = has_owner },
	{ GROUP("owner_name", owner_name), FORM_TEXT, .applies = has_owner }
) };
/* clang-format on */

/* Writes the groups that the table sums, and returns how many CPUs they have. */
static size_t write_groups(const struct map_table *table, const struct map_query *query)
{
	struct form_writer writer = { mi_output, VIEW_FULL };
	const struct map_group *group;
	size_t cpu_count = 0;

	if (!table->group)
		markup_open(mi_output, "map_groups", MARKUP_LIST);
	list_for_each(group, &table->contents->groups) {
		if (table->group ? group != table->group : !map_query_takes_group(query, group))
			continue;
		form_write(&writer, "map_group", &group_form, group);
		if (group->type != MAP_GROUP_SHARED)
			cpu_count = MAX(cpu_count, group->partitions.count);
	}
	if (!table->group)
		markup_close(mi_output);
	return cpu_count;
}

static void write_cpus(const struct map_table *table, const struct map_query *query, size_t count)
{
	if (table->cpu != MAP_NO_CPU) {
		markup_signed(mi_output, "part_id", table->cpu);
		return;
	}
	markup_open(mi_output, "part_ids", MARKUP_LIST);
	for (size_t cpu = 0; cpu < count; cpu++)
		if (map_query_takes_cpu(query, cpu))
			markup_unsigned(mi_output, "part_id", cpu);
	markup_close(mi_output);
}

static void write_row(const struct map_row *row)
{
	char digits[DIGITS_ROOM + 1];

	*put_signed(digits, row->value) = '\0';
	markup_open(mi_output, "row", MARKUP_RECORD);
	markup_text(mi_output, "key", row->key);
	markup_leaf(mi_output, &(struct markup_leaf){ "value", digits, true, "has_overflow",
						      row->has_overflow });
	markup_close(mi_output);
}

static int write_table(const struct map_table *table, void *context, struct error *err)
{
	const struct report *report = context;
	const char *name = table->group ? "per_owner_map_table" : "per_channel_map_table";

	markup_open(mi_output, table->cpu != MAP_NO_CPU ? "per_part_map_table" : name,
		    MARKUP_RECORD);
	markup_text(mi_output, "session_name", report->session);
	markup_text(mi_output, "channel_name", table->contents->channel.name);
	markup_text(mi_output, "channel_type", domain_names[table->contents->channel.domain]);
	write_cpus(table, report->query, write_groups(table, report->query));
	markup_open(mi_output, "rows", MARKUP_LIST);
	for (size_t i = 0; i < table->row_count; i++)
		write_row(&table->rows[i]);
	markup_close_to(mi_output, mi_output->depth - 2);
	return buffer_check(&mi_output->text, err);
}

int mi_show_maps(const char *session, const struct list *maps, const struct map_query *query,
		 struct error *err)
{
	markup_open(mi_output, "show-maps", MARKUP_MIXED_LIST);
	return map_query_run(query, maps, write_table, &(struct report){ session, query }, err);
}

void mi_export_maps(const char *text)
{
	markup_open(mi_output, "export-maps", MARKUP_RECORD);
	if (text)
		markup_text(mi_output, "output", text);
}
