#include "analysis/maps/query.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/maps/order.h"
#include "base/glob.h"

#define UNSELECTED UINT32_MAX

/* The tables of one channel share the work of selecting and sorting its keys. */
struct builder {
	const struct map_query *query;
	map_table_visitor *visit;
	void *context;

	const struct map_contents *contents;
	struct placed_key *keys; /* those that are selected, sorted */
	size_t key_count;
	uint32_t *ranks; /* by a key's place in the channel: its place in `keys`, or UNSELECTED */
	struct map_row *rows;
};

int id_set_add(struct id_set *set, uint64_t id, struct error *err)
{
	buffer_append(&set->ids, &id, sizeof(id));
	return buffer_check(&set->ids, err);
}

static bool id_set_has(const struct id_set *set, uint64_t id)
{
	struct bytes rest = buffer_bytes(&set->ids);

	for (const uint64_t *member; (member = bytes_take(&rest, sizeof(id)));)
		if (*member == id)
			return true;
	return set->has_all;
}

bool map_query_takes_group(const struct map_query *query, const struct map_group *group)
{
	return !query->limits_owners || id_set_has(&query->owners[group->type], group->owner_id);
}

bool map_query_takes_cpu(const struct map_query *query, size_t cpu)
{
	return !query->limits_cpus || id_set_has(&query->cpus, cpu);
}

static bool takes_key(const struct map_query *query, const char *key)
{
	const char *wanted;

	list_for_each(wanted, &query->keys)
		if (!strcmp(wanted, key))
			return true;
	list_for_each(wanted, &query->key_patterns)
		if (glob_match(wanted, key))
			return true;
	return !query->keys.count && !query->key_patterns.count;
}

static int select_keys(struct builder *builder, struct error *err)
{
	const size_t count = builder->contents->channel.stats.key_count;
	const char *key = builder->contents->keys.data;

	builder->keys = calloc(count, sizeof(*builder->keys));
	builder->ranks = calloc(count, sizeof(*builder->ranks));
	builder->rows = calloc(count, sizeof(*builder->rows));
	if (!builder->keys || !builder->ranks || !builder->rows)
		return error_no_memory(err);
	for (uint32_t place = 0; place < count; place++, key += strlen(key) + 1) {
		builder->ranks[place] = UNSELECTED;
		if (takes_key(builder->query, key))
			builder->keys[builder->key_count++] = (struct placed_key){ key, place };
	}
	keys_sort(builder->keys, builder->key_count);
	for (uint32_t rank = 0; rank < builder->key_count; rank++)
		builder->ranks[builder->keys[rank].place] = rank;
	return 0;
}

static void start_table(struct builder *builder)
{
	for (uint32_t rank = 0; rank < builder->key_count; rank++)
		builder->rows[rank] = (struct map_row){ builder->keys[rank].text, .rank = rank };
}

static void add_partition(struct builder *builder, const struct map_partition *partition)
{
	size_t count;
	const struct map_value *values = map_values(partition, &count);

	for (size_t i = 0; i < count; i++) {
		uint32_t rank = builder->ranks[values[i].key];
		struct map_row *row;

		if (rank == UNSELECTED)
			continue;
		row = &builder->rows[rank];
		if (__builtin_add_overflow(row->value, values[i].value, &row->value) ||
		    values[i].has_overflow)
			row->has_overflow = true;
	}
}

/* Returns whether the query takes any of the group's counters. */
static bool add_group(struct builder *builder, const struct map_group *group)
{
	bool has_any = false;

	if (!map_query_takes_group(builder->query, group))
		return false;
	for (size_t cpu = 0; cpu < group->partitions.count; cpu++) {
		if (group->type != MAP_GROUP_SHARED && !map_query_takes_cpu(builder->query, cpu))
			continue;
		add_partition(builder, group->partitions.items[cpu]);
		has_any = true;
	}
	return has_any;
}

static int compare_values(const void *left, const void *right, void *is_descending)
{
	const struct map_row *one = left, *other = right;
	int order = COMPARE(one->value, other->value);

	if (!order)
		return COMPARE(one->rank, other->rank);
	return *(bool *)is_descending ? -order : order;
}

static void reverse(struct map_row *rows, size_t count)
{
	for (size_t i = 0; i < count / 2; i++) {
		struct map_row first = rows[i];

		rows[i] = rows[count - 1 - i];
		rows[count - 1 - i] = first;
	}
}

static int finish_table(struct builder *builder, const struct map_group *group, int cpu,
			struct error *err)
{
	const struct map_query *query = builder->query;
	struct map_row *rows = builder->rows;
	bool is_descending = query->is_descending;
	size_t count = 0;

	for (size_t i = 0; i < builder->key_count; i++)
		if (!query->skips_zeros || rows[i].value || rows[i].has_overflow)
			rows[count++] = rows[i];
	if (!count)
		return 0;
	if (query->by_value)
		qsort_r(rows, count, sizeof(*rows), compare_values, &is_descending);
	else if (is_descending)
		reverse(rows, count);
	if (query->limit)
		count = MIN(count, query->limit);
	return builder->visit(&(struct map_table){ builder->contents, group, cpu, rows, count },
			      builder->context, err);
}

static int visit_group(struct builder *builder, const struct map_group *group, struct error *err)
{
	if (builder->query->level == MAP_LEVEL_OWNER || group->type == MAP_GROUP_SHARED) {
		start_table(builder);
		return add_group(builder, group) ? finish_table(builder, group, MAP_NO_CPU, err)
						 : 0;
	}
	for (size_t cpu = 0; cpu < group->partitions.count; cpu++) {
		if (!map_query_takes_cpu(builder->query, cpu))
			continue;
		start_table(builder);
		add_partition(builder, group->partitions.items[cpu]);
		if (finish_table(builder, group, (int)cpu, err))
			return -1;
	}
	return 0;
}

static int visit_tables(struct builder *builder, struct error *err)
{
	const struct list *groups = &builder->contents->groups;
	const struct map_group *group;
	bool has_any = false;

	if (builder->query->level == MAP_LEVEL_CHANNEL) {
		start_table(builder);
		list_for_each(group, groups)
			has_any |= add_group(builder, group);
		return has_any ? finish_table(builder, NULL, MAP_NO_CPU, err) : 0;
	}
	list_for_each(group, groups)
		if (map_query_takes_group(builder->query, group) &&
		    visit_group(builder, group, err))
			return -1;
	return 0;
}

int map_query_run(const struct map_query *query, const struct list *maps, map_table_visitor *visit,
		  void *context, struct error *err)
{
	int result = 0;

	for (size_t i = 0; !result && i < maps->count; i++) {
		struct builder builder = { query, visit, context, maps->items[i] };

		if (!builder.contents->channel.stats.key_count)
			continue;
		result = select_keys(&builder, err) ? -1 : visit_tables(&builder, err);
		free(builder.keys);
		free(builder.ranks);
		free(builder.rows);
	}
	return result;
}

void map_query_release(struct map_query *query)
{
	for (size_t i = 0; i < ARRAY_SIZE(query->owners); i++)
		buffer_release(&query->owners[i].ids);
	buffer_release(&query->cpus.ids);
	list_release(&query->keys, NULL);
	list_release(&query->key_patterns, NULL);
}
