#pragma once

#include "probe/catalog.h"
#include "probe/plan.h"

/* What is known of each source. */
struct answers {
	struct reply *replies[SOURCE_COUNT];
	bool is_unknown[SOURCE_COUNT];
};

/* A plan with its routes and size filled in, which takes over the replies; or NULL. */
struct plan *routes_build(const struct batch *last, const struct answers *answers);
