/* sdt:SYSTEM::NAME, the kernel's tracepoints, with the fields that tracefs describes. */
#include <fcntl.h>
#include <unistd.h>

#include "dtrace/providers/registry.h"
#include "dtrace/providers/tracefs.h"
#include "kernel/sources/tracepoint.h"

static int add(struct providers *providers, int tracefs, const struct probe *model,
	       struct error *err)
{
	struct tracepoint tracepoint = {
		model->public.module, model->public.name, providers->types, { &providers->arena }
	};
	struct kernel_event event;

	if (tracepoint_read_format(&tracepoint, tracefs, err)) {
		buffer_release(&tracepoint.draft.fields);
		return -1;
	}
	tracepoint_make_raw(&tracepoint);
	if (draft_finish(&tracepoint.draft, draft_text(&tracepoint.draft, "%s", tracepoint.name),
			 &tracepoint.site, 1, &event, err))
		return -1;
	return probe_register_event(providers, model, &event, err);
}

/* The system calls have a provider of their own, and the others are other tools' probes. */
static bool is_left_out(const char *system)
{
	static const char *const systems[] = { "syscalls", "synthetic", "kprobes", "uprobes",
					       "user_events" };

	for (size_t i = 0; i < ARRAY_SIZE(systems); i++)
		if (!strncmp(system, systems[i], strlen(systems[i])))
			return true;
	return false;
}

int sdt_discover(struct providers *providers, const struct query *query, struct error *err)
{
	const struct d_description *description = query->description;
	bool is_named = !strcmp(description->provider, "sdt");
	struct buffer lines = { 0 };
	int tracefs, result;
	size_t stem;

	if (query_process(query, &stem) && !part_matches(description->provider, "sdt"))
		return 0;
	result = providers_can_use(providers, KERNEL_SOURCE_TRACEPOINTS, is_named, err);
	if (result <= 0)
		return result ? error_prefix(err, "cannot use the sdt provider") : 0;
	tracefs = tracefs_open(err);
	if (tracefs < 0)
		return -1;
	result = tracefs_read(tracefs, "available_events", &lines, err);
	for (char *rest = lines.data; !result && rest;) {
		char *name = strsep(&rest, "\n"), *system = strsep(&name, ":");
		const struct probe model = { { 0, "sdt", system, "", name },
					     .provider_alias = system };

		if (name && probe_matches(&model, description) && !is_left_out(system) &&
		    !probe_is_registered(providers, &model.public))
			result = providers_load_types(providers, err)
					 ? -1
					 : add(providers, tracefs, &model, err);
	}
	buffer_release(&lines);
	close(tracefs);
	return result;
}
