/* What commands do with a map. These take the tracer's lock, each time for a moment only. */
#pragma once

#include "daemon/tracer.h"
#include "daemon/tracer/maps/map.h"

/* Brings up to date the statistics of its channel. */
void map_read_stats(struct tracer *tracer, struct map *map);
int map_read(struct tracer *tracer, struct map *map, const struct map_extent *extent,
	     struct map_contents *contents, struct error *err);
/* Zeroes the counters, and keeps the keys. */
int map_clear(struct tracer *tracer, struct map *map, struct error *err);
