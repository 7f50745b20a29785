/* Probes as the API describes them. A name that is too long for that is cut. */
#pragma once

#include <dtrace.h>

#include "base/list.h"
#include "dlang/probe.h"

dtrace_probedesc_t probe_describe(const struct d_probe *probe);
dtrace_probedesc_t probe_describe_pattern(const struct d_description *description);
/* NULL, with the error set, if there is none. */
const struct d_probe *probe_by_id(dtrace_hdl_t *dtp, dtrace_id_t id);
/* Appends the `const struct d_probe *` that match, and fails if none does. NULL matches all. */
int probes_collect(dtrace_hdl_t *dtp, const dtrace_probedesc_t *pattern, struct list *probes);
