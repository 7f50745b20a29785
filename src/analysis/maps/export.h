/* Every counter of some map channels, neither selected nor summed, for other programs. */
#pragma once

#include "analysis/export/outlet.h"
#include "base/list.h"

enum maps_format {
	MAPS_SQLITE, /* a script that makes LTTng's tables and their view, `vmap` */
	MAPS_JSON,   /* these two have the rows and the columns of that view */
	MAPS_CSV
};

/* `maps` are struct map_contents. An outlet that is not open is left with the whole text. */
int maps_export(const struct list *maps, enum maps_format format, struct outlet *outlet,
		struct error *err);
