/* Probes as the API describes them. A name that is too long for that is cut. */
#pragma once

#include <dtrace.h>

#include "dlang/probe.h"

dtrace_probedesc_t probe_describe(const struct d_probe *probe);
dtrace_probedesc_t probe_describe_pattern(const struct d_description *description);
