/*
 * USDT notes. In a process, PROVIDER:NAME is the probe PROVIDERPID:FILE::NAME, with a dash for each
 * double underscore. With no process, it is PROVIDER:FILE::NAME in the files that are in use.
 */
#include <stdio.h>
#include <stdlib.h>

#include "dtrace/providers/declared.h"
#include "dtrace/providers/derive.h"
#include "dtrace/providers/registry.h"
#include "event/encoding.h"

#define MOST_ARGUMENTS 64

static void release_probe(void *probe)
{
	kernel_probe_destroy(probe);
}

static void spell_with_dashes(const char *name, char *out, size_t size)
{
	for (; *name && size > 1; size--) {
		bool is_dash = name[0] == '_' && name[1] == '_';

		*out++ = (char)(is_dash ? '-' : *name);
		name += 1 + is_dash;
	}
	*out = '\0';
}

/* Without the field `ip`, and with a zero for each argument that cannot be read. */
static int derive(struct providers *providers, const struct kernel_event *source,
		  struct kernel_event *event, struct error *err)
{
	char names[MOST_ARGUMENTS][16];
	struct pick picks[MOST_ARGUMENTS];
	size_t count = 0;

	for (const struct sillage_field *field = source->class.fields + 1; field->name; field++)
		count = strtoul(field->name + strlen("arg"), NULL, 10) + 1;
	for (size_t i = 0; i < count && i < MOST_ARGUMENTS; i++) {
		snprintf(names[i], sizeof(names[i]), "arg%zu", i);
		picks[i] = (struct pick){ names[i], names[i] };
	}
	return event_derive(&providers->arena, source, picks, MIN(count, MOST_ARGUMENTS), event,
			    err);
}

/* Each of our tracepoints has a note too, and must not fire twice. */
static bool is_tracepoint(const struct providers *providers, const char *provider, const char *name)
{
	const struct probe *probe;

	list_for_each(probe, &providers->probes)
		if (probe->place == PROBE_IN_PROGRAMS && !strcmp(probe->public.name, name) &&
		    !strcmp(probe->public.provider, provider))
			return true;
	return false;
}

static int add(struct providers *providers, const struct query *query, pid_t pid,
	       const struct loaded_file *file, char *note, struct error *err)
{
	const char *bare = strsep(&note, ":");
	char provider[CLASS_MAX_NAME + 16], name[CLASS_MAX_NAME + 1];
	struct probe model = { { 0, provider, file->name, "", name },
			       .provider_alias = bare,
			       .module_alias = file->is_program ? "a.out" : NULL,
			       .name_alias = note,
			       .process = pid };
	const struct kernel_location location = { KERNEL_LOCATION_USDT, file->path, bare, note };
	struct kernel_probe *probe;
	struct kernel_event event;
	char identity[sizeof(provider) + sizeof(name)];
	int usable;

	snprintf(provider, sizeof(provider), pid ? "%s%d" : "%s", bare, pid);
	spell_with_dashes(note, name, sizeof(name));
	if (!probe_matches(&model, query->description) || is_tracepoint(providers, bare, note))
		return 0;
	usable = providers_can_use(providers, KERNEL_SOURCE_USER_PROBES,
				   *query->description->provider && !query->has_match, err);
	if (usable <= 0)
		return usable ? error_prefix(err, "cannot use the USDT notes of %s", file->name)
			      : 0;
	snprintf(identity, sizeof(identity), "%s:%s", provider, name);
	if (!providers_is_first(providers, identity, file->inode))
		return 0;
	probe = kernel_probe_create("note", &location, err);
	if (!probe || providers_keep(providers, probe, release_probe, err) ||
	    derive(providers, probe->events, &event, err))
		return -1;
	model.warning = probe->warning;
	return probe_register_event(providers, &model, &event, err);
}

/* Those of tracepoints are left to plans, which know whose processes have asked. */
static int drop_declared(const struct loaded_file *file, struct list *notes, struct error *err)
{
	struct declared declared = { 0 };
	int result = declared_read(file->path, DECLARED_EVENTS, &declared, err);
	struct bytes classes = buffer_bytes(&declared.classes), one;
	struct error ignored;

	while (!result && classes.size && !class_split(&classes, &one, &ignored)) {
		struct sillage_class *class = class_decode(one, &ignored);

		for (size_t i = notes->count; class && i--;) {
			char *note = notes->items[i];

			if (!strcmp(note, class->name)) {
				list_remove(notes, note);
				free(note);
			}
		}
		free(class);
	}
	buffer_release(&declared.classes);
	return result;
}

int notes_discover_in(struct providers *providers, const struct query *query, pid_t pid,
		      const struct loaded_file *file, struct error *err)
{
	struct list notes = { 0 };
	struct error ignored;
	int result = 0;
	char *note;

	if (module_matches(query->description->module, file) &&
	    part_matches(query->description->function, ""))
		kernel_list_notes(file->path, &notes, &ignored);
	if (notes.count && (!pid || providers->engine))
		result = drop_declared(file, &notes, err);
	list_for_each(note, &notes)
		if (!result)
			result = add(providers, query, pid, file, note, err);
	list_release(&notes, free);
	return result;
}

static int discover_in_process(struct providers *providers, const struct query *query, pid_t pid,
			       struct error *err)
{
	const struct file_set *set = providers_files(providers, pid, err);
	const struct loaded_file *file;

	if (!set)
		return -1;
	list_for_each(file, &set->files)
		if (notes_discover_in(providers, query, pid, file, err))
			return -1;
	return 0;
}

int notes_discover(struct providers *providers, const struct query *query, struct error *err)
{
	const struct list *targets = &providers->processes->all;
	const struct ps_prochandle *target;
	size_t stem;
	pid_t pid = query_process(query, &stem);

	if (pid && !processes_find(providers->processes, pid) &&
	    discover_in_process(providers, query, pid, err))
		return -1;
	list_for_each(target, targets)
		if (discover_in_process(providers, query, target->pid, err))
			return -1;
	/* Reading every program's files takes a while, so it is left for when nothing else will do.
	 */
	if (targets->count || pid || query->has_match || !*query->description->provider ||
	    !providers_can_use(providers, KERNEL_SOURCE_USER_PROBES, false, err))
		return 0;
	return discover_in_process(providers, query, 0, err);
}
