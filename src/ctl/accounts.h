#pragma once

#include "model/tracker.h"

/* Gives a value that has a name the id of that user or group, on this machine. */
int tracked_value_look_up(enum tracked_attribute attribute, struct tracked_value *value,
			  struct error *err);
