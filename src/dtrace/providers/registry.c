#include "dtrace/providers/registry.h"
#include "kernel/sources/tracepoint.h"

#include <fnmatch.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_WARNINGS 100

bool part_matches(const char *pattern, const char *text)
{
	return !*pattern || !strcmp(pattern, text) ||
	       (!part_is_literal(pattern) && !fnmatch(pattern, text, 0));
}

bool part_is_literal(const char *pattern)
{
	return *pattern && !strpbrk(pattern, "*?[\\");
}

static bool matches_either(const char *pattern, const char *text, const char *alias)
{
	return part_matches(pattern, text) || (alias && !strcmp(pattern, alias));
}

/* "libc" and "libc.so" both stand for "libc.so.6". */
static bool is_short_for(const char *pattern, const char *module)
{
	return !strncmp(pattern, module, strlen(pattern)) && module[strlen(pattern)] == '.' &&
	       strstr(module, ".so");
}

bool module_matches(const char *pattern, const struct loaded_file *file)
{
	return matches_either(pattern, file->name, file->is_program ? "a.out" : NULL) ||
	       is_short_for(pattern, file->name);
}

bool probe_matches(const struct probe *probe, const struct d_description *description)
{
	const struct d_probe *names = &probe->public;

	return matches_either(description->name, names->name, probe->name_alias) &&
	       matches_either(description->provider, names->provider, probe->provider_alias) &&
	       matches_either(description->function, names->function, probe->function_alias) &&
	       (matches_either(description->module, names->module, probe->module_alias) ||
		is_short_for(description->module, names->module));
}

static struct buffer key_of(const struct d_probe *names, struct bytes variant)
{
	struct buffer key = { 0 };

	buffer_printf(&key, "%s%c%s%c%s%c%s%c", names->provider, 0, names->module, 0,
		      names->function, 0, names->name, 0);
	if (variant.size)
		buffer_append(&key, variant.data, variant.size);
	return key;
}

bool probe_is_registered(const struct providers *providers, const struct d_probe *names)
{
	struct buffer key = key_of(names, (struct bytes){ 0 });
	bool is_there = !key.failed && table_find(&providers->by_key, buffer_bytes(&key));

	buffer_release(&key);
	return is_there;
}

static bool copy_names(struct arena *arena, struct probe *probe)
{
	const char **names[] = { &probe->public.provider, &probe->public.module,
				 &probe->public.function, &probe->public.name,
				 &probe->provider_alias,  &probe->module_alias,
				 &probe->function_alias,  &probe->name_alias };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (*names[i] && !(*names[i] = arena_copy(arena, *names[i], strlen(*names[i]))))
			return false;
	return true;
}

static struct probe *add(struct providers *providers, const struct probe *model, struct bytes key,
			 struct error *err)
{
	struct probe *probe = arena_copy(&providers->arena, model, sizeof(*model));

	if (!probe || !copy_names(&providers->arena, probe) ||
	    list_reserve(&providers->probes, err) || table_add(&providers->by_key, key, probe, err))
		return NULL;
	list_append(&providers->probes, probe, err);
	probe->public.id = (uint32_t)providers->probes.count;
	return probe;
}

struct probe *probe_register(struct providers *providers, const struct probe *model,
			     struct bytes variant, bool *is_new, struct error *err)
{
	struct buffer key = key_of(&model->public, variant);
	struct probe *probe =
		key.failed ? NULL : table_find(&providers->by_key, buffer_bytes(&key));

	if (is_new)
		*is_new = !probe;
	if (!probe && !key.failed)
		probe = add(providers, model, buffer_bytes(&key), err);
	buffer_release(&key);
	if (!probe)
		error_no_memory(err);
	return probe;
}

int probe_register_event(struct providers *providers, const struct probe *model,
			 const struct kernel_event *event, struct error *err)
{
	struct kernel_event *copy = arena_copy(&providers->arena, event, sizeof(*event));
	struct probe *probe =
		copy ? probe_register(providers, model, (struct bytes){ 0 }, NULL, err) : NULL;

	if (!probe)
		return error_no_memory(err);
	probe->place = PROBE_IN_KERNEL;
	if (!probe->public.class)
		probe->public.class = &copy->class;
	return list_append(&probe->events, copy, err);
}

int providers_can_use(struct providers *providers, enum kernel_source source, bool is_named,
		      struct error *err)
{
	__typeof__(&providers->sources[0]) known = &providers->sources[source];

	if (!known->is_known)
		known->is_usable = !kernel_check(source, &known->why_not);
	known->is_known = true;
	if (known->is_usable || !is_named)
		return known->is_usable;
	*err = known->why_not;
	return -1;
}

int query_reaches(struct providers *providers, const struct query *query, const char *provider,
		  enum kernel_source source, struct error *err)
{
	const char *pattern = query->description->provider;
	int result = part_matches(pattern, provider)
			     ? providers_can_use(providers, source, part_is_literal(pattern), err)
			     : 0;

	return result < 0 ? error_prefix(err, "cannot use the %s provider", provider) : result;
}

pid_t query_process(const struct query *query, size_t *stem)
{
	const char *provider = query->description->provider;
	long number;

	for (*stem = strlen(provider); *stem && strchr("0123456789", provider[*stem - 1]);)
		--*stem;
	number = strtol(provider + *stem, NULL, 10);
	return *stem && number <= INT32_MAX ? (pid_t)number : 0;
}

struct file_set *providers_files(struct providers *providers, pid_t pid, struct error *err)
{
	struct file_set *set;

	list_for_each(set, &providers->file_sets)
		if (set->pid == pid)
			return set;
	set = arena_alloc(&providers->arena, sizeof(*set));
	if (!set || list_append(&providers->file_sets, set, err)) {
		error_no_memory(err);
		return NULL;
	}
	set->pid = pid;
	return processes_list_files(providers->processes, pid ? pid : -1, &set->files, err) ? NULL
											    : set;
}

void providers_forget_files(struct providers *providers)
{
	struct file_set *set;

	list_for_each(set, &providers->file_sets)
		list_release(&set->files, free);
	list_release(&providers->file_sets, NULL);
}

static void release_types(void *types)
{
	type_index_release(types);
}

int providers_load_types(struct providers *providers, struct error *err)
{
	struct type_index *types = providers->types;

	if (types)
		return 0;
	types = arena_alloc(&providers->arena, sizeof(*types));
	if (!types)
		return error_no_memory(err);
	if (type_index_load(types, err) || providers_keep(providers, types, release_types, err))
		return -1;
	providers->types = types;
	return 0;
}

int providers_keep(struct providers *providers, void *item, void (*release)(void *item),
		   struct error *err)
{
	struct cleanup *cleanup =
		arena_copy(&providers->arena, &(struct cleanup){ item, release }, sizeof(*cleanup));

	if (cleanup && !list_append(&providers->cleanups, cleanup, err))
		return 0;
	release(item);
	return error_no_memory(err);
}

bool providers_is_first(struct providers *providers, const char *name, uint64_t number)
{
	struct buffer key = { 0 };
	struct error ignored;
	bool is_first;

	buffer_printf(&key, "%ju %s", (uintmax_t)number, name);
	is_first = !key.failed && !table_find(&providers->opened, buffer_bytes(&key)) &&
		   !table_add(&providers->opened, buffer_bytes(&key), providers, &ignored);
	buffer_release(&key);
	return is_first;
}

void providers_set_hint(struct providers *providers, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (!providers->hint[0])
		vsnprintf(providers->hint, sizeof(providers->hint), format, arguments);
	va_end(arguments);
}

void providers_warn(struct providers *providers, const char *format, ...)
{
	struct error ignored;
	va_list arguments;
	char *text = NULL;

	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	if (!text || providers->warnings.count >= MOST_WARNINGS ||
	    list_append(&providers->warnings, text, &ignored))
		free(text);
	else if (providers->engine)
		d_engine_wake(providers->engine);
}
