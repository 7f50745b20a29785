#include "analysis/maps/order.h"

#include <stdlib.h>
#include <string.h>

static int compare_keys(const void *left, const void *right)
{
	const struct placed_key *one = left, *other = right;

	return strcmp(one->text, other->text);
}

void keys_sort(struct placed_key *keys, size_t count)
{
	qsort(keys, count, sizeof(*keys), compare_keys);
}

static int compare_channels(const void *left, const void *right)
{
	const struct map_contents *const *one = left, *const *other = right;
	int order = strcmp((*one)->channel.name, (*other)->channel.name);

	return order ? order : COMPARE((*other)->channel.domain, (*one)->channel.domain);
}

static int compare_groups(const void *left, const void *right)
{
	const struct map_group *const *one = left, *const *other = right;
	int order = COMPARE((*one)->type, (*other)->type);

	return order ? order : COMPARE((*one)->owner_id, (*other)->owner_id);
}

static void sort_list(struct list *list, int (*compare)(const void *, const void *))
{
	if (list->count)
		qsort(list->items, list->count, sizeof(*list->items), compare);
}

void maps_sort(struct list *maps)
{
	struct map_contents *contents;

	sort_list(maps, compare_channels);
	list_for_each(contents, maps)
		sort_list(&contents->groups, compare_groups);
}

int map_table_compare(const struct map_table *left, const struct map_table *right)
{
	int order = compare_channels(&left->contents, &right->contents);

	if (!order && left->group)
		order = compare_groups(&left->group, &right->group);
	return order ? order : COMPARE(left->cpu, right->cpu);
}
