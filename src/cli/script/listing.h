#pragma once

#include "cli/script/session.h"

/* For -l: the probes that the programs name, or all if there is no program. */
int listing_print_probes(struct session *session);
/* For -v. */
void listing_print_stability(struct session *session, const struct program *program,
			     const dtrace_proginfo_t *info);
