#pragma once

#include "dtrace/aggregate/store.h"

/* One variable, as dtrace_aggregate_walk_sorted() walks them all. */
int aggregate_walk(dtrace_hdl_t *dtp, struct aggregate *aggregate, dtrace_aggregate_f *visit,
		   void *arg);
/* Keeps that many of the greatest values; or, if `count` is negative, of the least. */
int aggregate_truncate(dtrace_hdl_t *dtp, struct aggregate *aggregate, int64_t count);
