/* The handlers of `clear` and `regenerate`. */
#pragma once

#include "daemon/commands.h"

int upkeep_clear(struct call *call, struct error *err);
int upkeep_regenerate_metadata(struct call *call, struct error *err);
int upkeep_regenerate_statedump(struct call *call, struct error *err);
