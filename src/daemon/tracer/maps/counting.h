#pragma once

#include "daemon/tracer/maps/map.h"

/* Adds to a plan the increments that the roster's triggers aim at a map. */
int counting_draft(struct map *map, const struct roster *roster,
		   const struct plan_question *question, struct draft *draft, struct error *err);
