#include "daemon/tracer/kernel.h"

#include <stdlib.h>

#include "daemon/tracer/state.h"

int tracer_list_kernel_events(struct tracer *tracer, enum rule_kind kind, bool with_fields,
			      struct list *events, struct error *err)
{
	return sources_describe(&tracer->kernel, kind, with_fields, events, err);
}

void tracer_take_warnings(struct tracer *tracer, struct list *texts)
{
	struct error ignored;
	char *text;

	list_for_each(text, &tracer->kernel.warnings)
		if (!texts || list_append(texts, text, &ignored))
			free(text);
	list_release(&tracer->kernel.warnings, NULL);
}

int tracer_confine(struct tracer *tracer, const struct session *session,
		   const struct confinement *confinement, struct error *err)
{
	struct kernel_session *kernel = &tracer_recording(tracer, session)->kernel;

	if (sources_open(&tracer->kernel, err) ||
	    (!kernel->scope && !(kernel->scope = kernel_scope_create(tracer->kernel.engine, err))))
		return -1;
	if (!confinement->pid)
		return 0;
	if (confinement->probes_it_alone)
		kernel->probed_process = confinement->pid;
	kernel_scope_add(kernel->scope, confinement->pid, confinement->from_exec);
	buffer_append(&kernel->roots, &confinement->pid, sizeof(confinement->pid));
	return buffer_check(&kernel->roots, err);
}

bool tracer_saw_exec(struct tracer *tracer, const struct session *session, pid_t pid)
{
	return kernel_scope_saw_exec(tracer_recording(tracer, session)->kernel.scope, pid);
}

int tracer_offer_events(struct tracer *tracer, const struct kernel_event *events, size_t count,
			struct error *err)
{
	for (size_t i = 0; i < count; i++)
		if (list_append(&tracer->kernel.offered, (void *)&events[i], err))
			return -1;
	return 0;
}

int tracer_fire_event(struct tracer *tracer, const struct session *session,
		      const struct kernel_site *site, const void *data, struct error *err)
{
	struct kernel_probes *probes = tracer_recording(tracer, session)->kernel.probes;

	return probes ? kernel_probes_fire(probes, site, data, err) : 0;
}
