#pragma once

#include "analysis/maps/query.h"
#include "cli/mi/mi.h"

/* Writes a list of struct map_contents to the document of `--mi`, which must be there. */
int mi_show_maps(const char *session, const struct list *maps, const struct map_query *query,
		 struct error *err);
/* The same for the text of an export; NULL if that failed. */
void mi_export_maps(const char *text);
