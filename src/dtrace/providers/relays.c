#include <stdlib.h>

#include "base/library.h"
#include "dtrace/providers/tracepoints.h"
#include "kernel/sources/draft.h"
#include "protocol/plan.h"

/* Any user's program may bring one, and each holds a descriptor. */
#define MOST_RELAYS 64

static void release_probe(void *probe)
{
	kernel_probe_destroy(probe);
}

/* A library that is older than scripts has no relay, and never asks for a script's plan. */
static int add_file(struct providers *providers, const struct loaded_file *file, struct error *err)
{
	const struct kernel_location location = { KERNEL_LOCATION_ELF, file->path, NULL,
						  SCRIPT_RELAY_FUNCTION };
	struct kernel_probe *relay;
	struct error ignored;

	if (strncmp(file->name, LIBRARY_NAME, strlen(LIBRARY_NAME)) != 0 ||
	    !providers_is_first(providers, SCRIPT_RELAY_FUNCTION, file->inode))
		return 0;
	if (providers->relays.count == MOST_RELAYS)
		return error_set(err, E2BIG, "more than %d copies of libsillage are in use",
				 MOST_RELAYS);
	relay = kernel_probe_create("relay", &location, &ignored);
	if (!relay)
		return 0;
	return providers_keep(providers, relay, release_probe, err)
		       ? -1
		       : list_append(&providers->relays, relay, err);
}

static int add_files(struct providers *providers, const struct list *files, struct error *err)
{
	const struct loaded_file *file;

	list_for_each(file, files)
		if (add_file(providers, file, err))
			return -1;
	return 0;
}

int relays_add_process(struct providers *providers, pid_t pid, struct error *err)
{
	struct list files = { 0 };
	int result = files_of_process(pid, &files, err) ? -1 : add_files(providers, &files, err);

	list_release(&files, free);
	return result;
}

/* Attaching takes longer than a program waits for its plan, so it is best done beforehand. */
int relays_prepare(struct providers *providers, struct error *err)
{
	const struct ps_prochandle *target;
	struct list own = { 0 };
	int result;

	if (!providers_can_use(providers, KERNEL_SOURCE_USER_PROBES, false, err))
		return 0;
	providers->relay_base = arc4random();
	result = files_add(library_installed(LIBRARY_NAME ".0").text, &own, err)
			 ? -1
			 : add_files(providers, &own, err);
	list_release(&own, free);
	list_for_each(target, &providers->processes->all) {
		const struct file_set *set =
			result ? NULL : providers_files(providers, target->pid, err);

		result = set ? add_files(providers, &set->files, err) : -1;
	}
	return result ? -1 : relays_locate(providers, err);
}

/* Other scripts have breakpoints at the same place, and other numbers. */
uint32_t relay_number(const struct providers *providers, const struct probe *probe)
{
	return providers->relay_base + probe->public.id;
}

static int locate_in(struct providers *providers, const struct probe *probe,
		     const struct kernel_probe *relay, struct error *err)
{
	struct draft draft = { &providers->arena };
	const struct kernel_value *image = value_register(&draft, PT_SI);
	struct kernel_event *event = draft_alloc(&draft, sizeof(*event));
	struct kernel_site site = relay->events->sites[0];
	int64_t offset = 0;

	site.is_given_stack = true;
	site.condition = value_with(&draft, KERNEL_EQUAL,
				    value_cast(&draft, 4, false, value_register(&draft, PT_DI)),
				    relay_number(providers, probe));
	class_for_each_field(field, probe->public.class) {
		uint8_t size = (uint8_t)field_image_size(field);
		bool is_signed =
			field->shape == SILLAGE_SHAPE_SCALAR && field->type == SILLAGE_TYPE_SIGNED;

		draft_add_user(&draft, *field,
			       value_of(&draft, KERNEL_LOAD_USER, size, is_signed, offset, image));
		offset += size;
	}
	if (draft_finish(&draft, probe->public.class->name, &site, 1, event, err))
		return -1;
	return d_engine_locate(providers->engine, &probe->public, event, 0, err);
}

int relays_locate(struct providers *providers, struct error *err)
{
	struct probe *probe;

	list_for_each(probe, &providers->probes)
		while (probe->place == PROBE_IN_PROGRAMS && probe->is_enabled &&
		       probe->relay_count < providers->relays.count)
			if (locate_in(providers, probe,
				      providers->relays.items[probe->relay_count++], err))
				return -1;
	return 0;
}
