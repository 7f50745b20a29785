/* Telling the consumer's handlers. Each of these fails if the handler aborts. */
#pragma once

#include "dtrace/consume/enablings.h"

int handlers_tell_fault(dtrace_hdl_t *dtp, struct enabling *enabling,
			const struct d_record *record);

/* These two also fail if there is no handler. */
/* Something that a record asked of the library, and that it could not do. */
int handlers_tell_failure(dtrace_hdl_t *dtp, const dtrace_probedata_t *firing, const char *format,
			  ...) PRINTF_LIKE(3, 4);
/* Those of these kinds that have not been told yet. */
int handlers_tell_drops(dtrace_hdl_t *dtp, enum d_drop first, enum d_drop last);
/* Adds a drop of the library's own to those of the engine. */
void handlers_count_drop(dtrace_hdl_t *dtp, enum d_drop kind, uint32_t cpu);

/* Carries out a setopt(). */
int handlers_set_option(dtrace_hdl_t *dtp, const dtrace_probedata_t *firing, const char *name,
			const char *value);
/* Whether there was any event. */
bool handlers_tell_process_events(dtrace_hdl_t *dtp);
