/* All that one owner's probes are to do, as it is gathered from rules. */
#pragma once

#include "base/list.h"
#include "base/table.h"
#include "kernel/engine.h"

/* All zeros is nothing. */
struct targets {
	struct list entries;
	struct table merged;
};

/* Adds a target for the events that pass `filter`, or with NULL for all. */
int targets_add(struct targets *targets, const struct kernel_target *target, const char *filter,
		struct error *err);
/*
 * The same, but those with one event, destination, id and `mark` become one target, which an event
 * meets once if it passes any of their filters.
 */
int targets_merge(struct targets *targets, const struct kernel_target *target, uint32_t mark,
		  const char *filter, struct error *err);
bool targets_have_site(const struct targets *targets, enum kernel_site_kind kind);
/* As kernel_probes_set(), with the process's own rights. */
int targets_attach(const struct targets *targets, struct kernel_probes *probes,
		   const struct kernel_audience *audience, struct error *err);
void targets_release(struct targets *targets);
