/* The order in which channels, owners and keys are shown. */
#pragma once

#include "analysis/maps/query.h"

#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

struct placed_key {
	const char *text;
	uint32_t place;
};

/* Byte by byte. */
void keys_sort(struct placed_key *keys, size_t count);
/* Sorts a list of struct map_contents by name, and the groups of each by owner. */
void maps_sort(struct list *maps);
/* For tables of one level: the order in which a query visits them, once the maps are sorted. */
int map_table_compare(const struct map_table *left, const struct map_table *right);
