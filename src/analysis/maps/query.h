/* Selects, sums and sorts the counters of map channels into tables. Nothing here prints. */
#pragma once

#include "model/map.h"

/* What one table is of. */
enum map_level {
	MAP_LEVEL_CHANNEL,
	MAP_LEVEL_OWNER,
	MAP_LEVEL_CPU
};

/* All zeros holds none. */
struct id_set {
	bool has_all;
	struct buffer ids; /* of uint64_t */
};

/* All zeros is every counter, summed by channel, in the order of the keys. */
struct map_query {
	enum map_level level;

	bool limits_owners;
	struct id_set owners[MAP_GROUP_KERNEL + 1]; /* by the type of group */
	bool limits_cpus;
	struct id_set cpus;
	struct list keys, key_patterns; /* of texts that are not the query's own */
	bool skips_zeros;

	bool by_value; /* equal values stay in the order of their keys */
	bool is_descending;
	uint64_t limit; /* of rows in each table; 0 for none */
};

struct map_row {
	const char *key;
	int64_t value;
	uint32_t rank; /* of the key, in the order of the keys */
	bool has_overflow;
};

#define MAP_NO_CPU (-1)

struct map_table {
	const struct map_contents *contents;
	const struct map_group *group; /* NULL for the sum of all that are selected */
	int cpu;		       /* or MAP_NO_CPU, likewise */
	const struct map_row *rows;
	size_t row_count;
};

/* The rows last only for the call; their keys, as long as the contents. */
typedef int map_table_visitor(const struct map_table *table, void *context, struct error *err);

/* Visits each table that has rows, for a list of struct map_contents. */
int map_query_run(const struct map_query *query, const struct list *maps, map_table_visitor *visit,
		  void *context, struct error *err);
bool map_query_takes_group(const struct map_query *query, const struct map_group *group);
bool map_query_takes_cpu(const struct map_query *query, size_t cpu);
void map_query_release(struct map_query *query);

int id_set_add(struct id_set *set, uint64_t id, struct error *err);
