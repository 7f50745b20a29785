#pragma once

#include "daemon/commands.h"

int trackers_track(struct call *call, struct error *err);
int trackers_untrack(struct call *call, struct error *err);
