#pragma once

#include "daemon/tracer/kernel/targets.h"
#include "daemon/tracer/maps/maps.h"

/* Adds the increments that the triggers aim at a session's kernel maps, and makes their keys. */
int kernel_counting_aim(struct tracer *tracer, const struct maps *maps, struct targets *targets,
			struct error *err);
