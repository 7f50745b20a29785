/* The part of each action that is done in the consumer. */
#pragma once

#include "dtrace/print/format.h"

/* One statement of one firing. */
struct step {
	dtrace_probedata_t *firing;
	const struct d_action *action;
	struct format *format;
	const dtrace_recdesc_t *records; /* one for each of the action's data */
	char *data;			 /* of the whole firing */
};

bool action_reads_aggregations(const struct d_action *action);
/* A DTRACEACT_LIBACT, of which callbacks are not told. */
int action_serve(dtrace_hdl_t *dtp, FILE *out, const struct step *step);
/* Any other. The caller flushes what it printed. */
int action_print(dtrace_hdl_t *dtp, FILE *out, const struct step *step);
