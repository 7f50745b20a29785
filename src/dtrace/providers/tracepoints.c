#include "dtrace/providers/tracepoints.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "base/library.h"
#include "dtrace/providers/declared.h"
#include "event/encoding.h"
#include "protocol/instance.h"
#include "protocol/plan.h"

#define THREAD_PROVIDER "pthread"
/* Of a class whose name has no colon. */
#define DEFAULT_PROVIDER "app"
#define MOST_NAMED_IN_HINT 8
#define MOST_WORDS 64

static const struct sillage_class *copy_class(struct providers *providers,
					      const struct sillage_class *class, struct error *err)
{
	size_t size = class_encode(class, NULL);
	char *encoded = malloc(size);
	struct sillage_class *copy = NULL;

	if (encoded)
		copy = class_decode((struct bytes){ encoded, class_encode(class, encoded) }, err);
	else
		error_no_memory(err);
	free(encoded);
	return copy && !providers_keep(providers, copy, free, err) ? copy : NULL;
}

struct probe *tracepoint_register(struct providers *providers, const struct sillage_class *class,
				  struct error *err)
{
	const char *colon = strchr(class->name, ':');
	char provider[CLASS_MAX_NAME + 1] = DEFAULT_PROVIDER, alias[sizeof(provider) + 16];
	struct probe model = { { 0, provider, "", "", colon ? colon + 1 : class->name },
			       PROBE_IN_PROGRAMS };
	struct buffer fields = { 0 };
	struct probe *probe = NULL;
	bool is_new = false;

	if (colon)
		snprintf(provider, sizeof(provider), "%.*s", (int)(colon - class->name),
			 class->name);
	if (providers->target) {
		snprintf(alias, sizeof(alias), "%s%d", provider, providers->target);
		model.provider_alias = alias;
	}
	buffer_puts(&fields, "(");
	class_for_each_field(field, class)
		buffer_printf(&fields, "%d %d %d %d %u %s\n", field->shape, field->type,
			      field->size, field->flags, field->length, field->name);
	if (!buffer_check(&fields, err))
		probe = probe_register(providers, &model, buffer_bytes(&fields), &is_new, err);
	buffer_release(&fields);
	if (probe && !probe->public.class)
		probe->public.class = copy_class(providers, class, err);
	return probe && probe->public.class ? probe : NULL;
}

/* A class that is not valid is left out, as it would be by a daemon. */
static int register_encoded(struct providers *providers, struct bytes classes, bool are_foreign,
			    struct error *err)
{
	struct error ignored;

	for (struct bytes one; classes.size && !class_split(&classes, &one, &ignored);) {
		struct sillage_class *class = class_decode(one, &ignored);
		struct probe *probe;

		if (!class)
			continue;
		probe = tracepoint_register(providers, class, err);
		free(class);
		if (!probe)
			return -1;
		probe->is_foreign |= are_foreign;
	}
	return 0;
}

static bool is_library(const struct loaded_file *file)
{
	return !strncmp(file->name, LIBRARY_NAME, strlen(LIBRARY_NAME));
}

/* As in `taskset 1 ./server`. They may be mere data, so their loaders are not asked for libraries.
 */
static int read_named_programs(const struct launch *launch, struct declared *declared,
			       struct error *err)
{
	char *words = launch->words.size ? strdup(launch->words.data) : NULL, *rest = words;
	int result = 0;

	for (int i = 0; !result && rest && i < MOST_WORDS; i++) {
		char *path = program_find(strsep(&rest, " \t\n;&|()"));
		struct stat status;

		if (path && !stat(path, &status) && S_ISREG(status.st_mode))
			result = declared_read(path, DECLARED_EVENTS, declared, err);
		free(path);
	}
	free(words);
	return result;
}

static int read_command(struct providers *providers, const struct ps_prochandle *command,
			struct error *err)
{
	const struct file_set *set = providers_files(providers, command->pid, err);
	struct declared declared = { 0 };
	const struct loaded_file *file;
	int result = 0;

	if (!set)
		return -1;
	list_for_each(file, &set->files)
		if (!result)
			result = declared_read(file->path, DECLARED_EVENTS, &declared, err);
	list_for_each(file, &set->files) {
		providers->has_seen_library |= is_library(file);
		if (!result && is_library(file) && declared.uses_tracef)
			result = declared_read(file->path, DECLARED_TRACEF, &declared, err);
		if (!result && is_library(file) && declared.uses_tracelog)
			result = declared_read(file->path, DECLARED_TRACELOG, &declared, err);
	}
	if (!result)
		result = read_named_programs(&command->launch, &declared, err);
	if (!result)
		result = register_encoded(providers, buffer_bytes(&declared.classes), false, err);
	buffer_release(&declared.classes);
	return result;
}

struct search {
	struct providers *providers;
	char root[PATH_MAX]; /* of the instance */
	struct error *err;
};

/* Whether it is ROOT/.sillage-UID/classes-HASH. */
static bool is_publication(const struct search *search, const char *path)
{
	size_t length = strlen(search->root);

	if (strncmp(path, search->root, length) != 0 ||
	    strncmp(path + length, "/" INSTANCE_FOLDER_PREFIX,
		    strlen("/" INSTANCE_FOLDER_PREFIX)) != 0)
		return false;
	path = strchr(path + length + 1, '/');
	return path && !strncmp(path + 1, INSTANCE_CLASSES_PREFIX, strlen(INSTANCE_CLASSES_PREFIX));
}

static int read_publication(pid_t pid UNUSED, const struct mapped *mapped, void *context)
{
	const struct search *search = context;
	struct buffer classes = { 0 };
	struct error ignored;
	struct stat status;
	int fd, result = 0;

	if (!is_publication(search, mapped->path) ||
	    !providers_is_first(search->providers, mapped->path, mapped->inode))
		return 0;
	search->providers->has_seen_library = true;
	fd = open(mapped->path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return 0;
	if (!fstat(fd, &status) && status.st_ino == mapped->inode && S_ISREG(status.st_mode) &&
	    !fd_read_all(fd, mapped->path, PLAN_MAX_CLASSES_SIZE, &classes, &ignored))
		result = register_encoded(search->providers, buffer_bytes(&classes),
					  !search->providers->target && status.st_uid != geteuid(),
					  search->err);
	close(fd);
	buffer_release(&classes);
	return result;
}

static int read_all(struct providers *providers, struct error *err)
{
	const struct list *targets = &providers->processes->all;
	struct search search = { providers, "", err };
	bool has_instance = realpath(instance_root(), search.root);
	struct ps_prochandle *target;

	providers->target = targets->count ? process_pid(targets->items[0]) : 0;
	if (!targets->count)
		return has_instance ? maps_visit_all(read_publication, &search) : 0;
	list_for_each(target, targets)
		if (process_is_held(target)
			    ? read_command(providers, target, err)
			    : has_instance && maps_visit(target->pid, read_publication, &search))
			return -1;
	return 0;
}

void tracepoints_check_targets(struct providers *providers)
{
	const struct ps_prochandle *target;
	const struct loaded_file *file;
	struct error ignored;

	list_for_each(target, &providers->processes->all) {
		const struct file_set *set = providers_files(providers, target->pid, &ignored);

		if (!set)
			continue;
		list_for_each(file, &set->files)
			if (is_library(file) && library_predates_scripts(file->path))
				providers_warn(
					providers,
					"the tracepoints of pid %d will not fire: its libsillage is too old for scripts",
					target->pid);
	}
}

static int extend_variable(void *launch, const char *name, const char *item, struct error *err)
{
	return launch_extend_variable(launch, name, item, err);
}

/* A program that is linked statically has no loader to do it. */
static int preload_into(struct providers *providers, struct ps_prochandle *command,
			struct error *err)
{
	const struct file_set *set = providers_files(providers, command->pid, err);

	if (!set || set->files.count < 2) {
		providers_set_hint(providers,
				   "%s is statically linked, so the thread probes cannot "
				   "be preloaded into it.",
				   command->launch.program.text);
		return set ? 0 : -1;
	}
	providers_forget_files(providers);
	providers->targets_read = SIZE_MAX;
	return library_preload(THREAD_PROBES_LIBRARY, extend_variable, &command->launch, err);
}

static int preload_if_named(struct providers *providers, const struct query *query,
			    struct error *err)
{
	struct ps_prochandle *target;
	size_t stem;
	pid_t pid = query_process(query, &stem);

	if (stem != strlen(THREAD_PROVIDER) ||
	    strncmp(query->description->provider, THREAD_PROVIDER, stem) != 0)
		return 0;
	list_for_each(target, &providers->processes->all)
		if ((!pid || pid == target->pid) && process_is_held(target) &&
		    providers_is_first(providers, THREAD_PROBES_LIBRARY, (uint64_t)target->pid) &&
		    preload_into(providers, target, err))
			return -1;
	return 0;
}

/* These are asked for often, and a program with such a provider would not be understood. */
static bool is_for_kernel(const struct query *query)
{
	const struct d_description *description = query->description;
	size_t stem;

	return !part_matches(description->module, "") || !part_matches(description->function, "") ||
	       !strcmp(description->provider, "syscall") ||
	       (query_process(query, &stem) && stem == strlen("pid") &&
		!strncmp(description->provider, "pid", stem));
}

int tracepoints_discover(struct providers *providers, const struct query *query, struct error *err)
{
	size_t target_count = providers->processes->all.count;

	if (is_for_kernel(query))
		return 0;
	if (preload_if_named(providers, query, err))
		return -1;
	if (providers->knows_tracepoints && providers->targets_read == target_count)
		return 0;
	providers->knows_tracepoints = true;
	providers->targets_read = target_count;
	return read_all(providers, err);
}

/* Appends a few names: of the provider's events if it has any, else of the providers. */
static bool name_some(const struct providers *providers, const char *provider, struct buffer *out)
{
	const struct probe *probe;
	struct table seen = { 0 };
	struct error ignored;
	bool has_any;

	list_for_each(probe, &providers->probes) {
		const char *name = provider ? probe->public.name : probe->public.provider;
		const struct bytes key = { name, strlen(name) };

		if (probe->place != PROBE_IN_PROGRAMS || table_find(&seen, key) ||
		    (provider &&
		     !probe_matches(probe, &(struct d_description){ provider, "", "", "" })) ||
		    table_add(&seen, key, out, &ignored))
			continue;
		if (seen.count <= MOST_NAMED_IN_HINT)
			buffer_printf(out, "%s%s", seen.count > 1 ? ", " : "", name);
	}
	if (seen.count > MOST_NAMED_IN_HINT)
		buffer_printf(out, " and %zu more", seen.count - MOST_NAMED_IN_HINT);
	has_any = seen.count && !out->failed;
	table_release(&seen, NULL);
	return has_any;
}

void tracepoints_explain(struct providers *providers, const struct query *query)
{
	static const char later[] = "-Z waits for probes that appear later.";
	const char *provider = query->description->provider;
	struct buffer names = { 0 };

	if (is_for_kernel(query))
		return;
	if (part_is_literal(provider) && name_some(providers, provider, &names))
		providers_set_hint(providers, "The provider %s has %s.", provider, names.data);
	else if (!part_is_literal(provider))
		providers_set_hint(providers, "-l lists the probes, and %s", later);
	else if (name_some(providers, NULL, &names))
		providers_set_hint(providers, "The tracepoints' providers are %s; %s", names.data,
				   later);
	else if (!providers->target)
		providers_set_hint(providers, "No running program in %s has tracepoints; %s",
				   instance_root(), later);
	else
		providers_set_hint(
			providers, "%s; %s",
			providers->has_seen_library
				? "No tracepoint could be read from the target's files"
				: "The target has no tracepoints yet, or has another SILLAGE_HOME",
			later);
	buffer_release(&names);
}
