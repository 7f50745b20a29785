#pragma once

#include "analysis/maps/export.h"
#include "analysis/maps/query.h"
#include "cli/mi/mi.h"

/* These write a list of struct map_contents to the document of `--mi`, which must be there. */
int mi_show_maps(const char *session, const struct list *maps, const struct map_query *query,
		 struct error *err);
int mi_export_maps(const struct list *maps, enum maps_format format, struct error *err);
