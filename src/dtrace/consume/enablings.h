/* The descriptions of an enabling and of its records, made when they are first wanted. */
#pragma once

#include "dtrace/handle.h"

struct enabling {
	const struct d_clause *clause;
	dtrace_probedesc_t probe;
	/* Every statement but those that aggregate has a record, of no size if it has no data. */
	dtrace_eprobedesc_t desc;
};

struct enabling *enabling_describe(dtrace_hdl_t *dtp, const struct d_enabling *source);
/* The first that adds to the aggregation, or NULL. */
const struct d_enabling *enabling_find_adding(dtrace_hdl_t *dtp,
					      const struct d_aggregation *aggregation);

/* The headers give these arrays a length of 1. */
static inline dtrace_recdesc_t *enabling_records(dtrace_eprobedesc_t *desc)
{
	return (void *)((char *)desc + offsetof(dtrace_eprobedesc_t, dtepd_rec));
}
