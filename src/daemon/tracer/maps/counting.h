#pragma once

#include "daemon/tracer/maps/map.h"

/* Whether one of a trigger's actions increments the map. */
bool counting_aims_at(const struct trigger *trigger, const struct action *action,
		      const struct map *map);
/* Adds to a plan the increments that the roster's triggers aim at a map. */
int counting_draft(struct map *map, const struct roster *roster,
		   const struct plan_question *question, struct draft *draft, struct error *err);
