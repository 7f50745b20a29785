/* What is enabled. */
#include <stdlib.h>

#include "druntime/firing.h"
#include "dtrace/engine/state.h"

#define TIMER_PROVIDER "profile"
#define TICK_PREFIX "tick-"

static const struct sillage_field error_fields[D_ERROR_ARGUMENTS + 1] = {
	{ "arg0", .size = 8 }, { "arg1", .size = 8 }, { "arg2", .size = 8 },
	{ "arg3", .size = 8 }, { "arg4", .size = 8 }, { "arg5", .size = 8 },
};
const struct sillage_class error_class = { "dtrace:ERROR", error_fields };

struct enabled_probe *engine_find_probe(const struct d_engine *engine, uint32_t id)
{
	return table_find(&engine->probes_by_id, table_key(id));
}

static int check_timer(const struct d_engine *engine, const struct enabled_probe *timer,
		       struct error *err)
{
	const char *name = timer->probe->name;

	if (!timer->interval)
		return error_set(err, EINVAL, "`%s` is not a rate that a timer can have", name);
	if (!probe_is_tick(timer) && !engine->options.in_kernel)
		return error_set(err, ENOTSUP, "`%s` takes the kernel's engine", name);
	return 0;
}

static struct enabled_probe *add_probe(struct d_engine *engine, const struct d_probe *probe,
				       struct error *err)
{
	struct enabled_probe fresh = { probe }, *added;

	if (!strcmp(probe->provider, TIMER_PROVIDER)) {
		fresh.interval = d_timer_interval(probe->name);
		if (check_timer(engine, &fresh, err))
			return NULL;
	}
	added = malloc(sizeof(*added));
	if (!added) {
		error_no_memory(err);
		return NULL;
	}
	*added = fresh;
	if (!list_reserve(&engine->probes, err) &&
	    !table_add(&engine->probes_by_id, table_key(probe->id), added, err) &&
	    !list_append(&engine->probes, added, err))
		return added;
	free(added);
	return NULL;
}

static int enable(struct d_engine *engine, const struct d_clause *clause,
		  const struct d_probe *probe, struct error *err)
{
	struct enabled_probe *enabled = engine_find_probe(engine, probe->id);
	struct d_enabling *enabling;

	if (engine->state &&
	    (probe->id <= D_PROBE_ERROR || !strcmp(probe->provider, TIMER_PROVIDER)))
		return error_set(err, EBUSY, "`%s` cannot be enabled after the start", probe->name);
	if (enabled && enabled->published && engine->options.in_kernel)
		return error_set(err, EBUSY,
				 "`%s` is in the kernel already, and can have no more clauses",
				 probe->name);
	if (!enabled && !(enabled = add_probe(engine, probe, err)))
		return -1;
	if (list_reserve(&enabled->enablings, err) || list_reserve(&engine->enablings, err))
		return -1;
	enabling = malloc(sizeof(*enabling));
	if (!enabling)
		return error_no_memory(err);
	*enabling = (struct d_enabling){ engine->enablings.count + 1, clause, probe };
	list_append(&enabled->enablings, enabling, err);
	list_append(&engine->enablings, enabling, err);
	return (int)engine->enablings.count;
}

int d_engine_enable(struct d_engine *engine, const struct d_clause *clause,
		    const struct d_probe *probe, struct error *err)
{
	int epid;

	pthread_mutex_lock(&engine->lock);
	epid = enable(engine, clause, probe, err);
	pthread_mutex_unlock(&engine->lock);
	return epid;
}

const struct d_enabling *engine_find_enabling(const struct d_engine *engine, uint32_t epid)
{
	return epid && epid <= engine->enablings.count ? engine->enablings.items[epid - 1] : NULL;
}

const struct d_enabling *d_engine_enabling(struct d_engine *engine, uint32_t epid)
{
	const struct d_enabling *enabling;

	pthread_mutex_lock(&engine->lock);
	enabling = engine_find_enabling(engine, epid);
	pthread_mutex_unlock(&engine->lock);
	return enabling;
}

static const char *name_part(const struct d_probe *probe, size_t part)
{
	const char *parts[] = { probe->provider, probe->module, probe->function, probe->name };

	return parts[part] ? parts[part] : "";
}

static size_t names_start(const struct enabled_probe *probe)
{
	return sizeof(struct d_probe_entry) + probe->enablings.count * sizeof(uint32_t);
}

size_t probe_entry_size(const struct enabled_probe *probe)
{
	size_t size = names_start(probe);

	for (size_t part = 0; part <= D_PROBENAME - D_PROBEPROV; part++)
		size += strlen(name_part(probe->probe, part)) + 1;
	return ROUND_UP(size, 8);
}

/* An entry never changes, since firings may be reading it: a new one is added. */
int probe_publish(struct d_engine *engine, struct enabled_probe *probe, struct error *err)
{
	char *probes = engine->state + engine->layout.probes;
	struct d_probe_entry *entry = (struct d_probe_entry *)(probes + engine->probes_used);
	char *name = (char *)entry + names_start(probe);
	const struct d_enabling *enabling;

	if (probe->published == probe->enablings.count)
		return 0;
	if (probe_entry_size(probe) > engine->layout.probes_size - engine->probes_used)
		return error_set(err, ENOSPC, "too many probes have appeared since the start");
	entry->id = probe->probe->id;
	list_for_each(enabling, &probe->enablings)
		entry->epids[enabling_at] = enabling->epid;
	for (size_t part = 0; part < ARRAY_SIZE(entry->names); part++) {
		entry->names[part] = name - probes;
		name = stpcpy(name, name_part(probe->probe, part)) + 1;
	}
	probe->entry = engine->probes_used;
	probe->published = probe->enablings.count;
	engine->probes_used += probe_entry_size(probe);
	return 0;
}

enum d_activity probe_activity(const struct enabled_probe *probe)
{
	if (probe->probe->id == D_PROBE_BEGIN)
		return D_BEGINNING;
	return probe->probe->id <= D_PROBE_ERROR ? D_ANY_ACTIVITY : D_ACTIVE;
}

bool probe_is_tick(const struct enabled_probe *probe)
{
	return probe->interval && !strncmp(probe->probe->name, TICK_PREFIX, strlen(TICK_PREFIX));
}

static bool has_input(const struct list *inputs, const struct d_input *wanted)
{
	const struct d_input *input;

	list_for_each(input, inputs)
		if (input->offset == wanted->offset)
			return true;
	return false;
}

int probe_inputs(const struct enabled_probe *probe, struct list *inputs, struct error *err)
{
	const struct d_enabling *enabling;
	struct d_input *input;

	list_for_each(enabling, &probe->enablings)
		list_for_each(input, &enabling->clause->inputs)
			if (!has_input(inputs, input) && list_append(inputs, input, err))
				return -1;
	return 0;
}

const struct sillage_field *input_field(const struct d_input *input,
					const struct sillage_class *class)
{
	if (!class)
		return NULL;
	class_for_each_field(field, class)
		if (input->name ? !strcmp(field->name, input->name)
				: field - class->fields == input->field)
			return input->is_text && field->shape == SILLAGE_SHAPE_SCALAR ? NULL
										      : field;
	return NULL;
}

static void free_probe(void *item)
{
	struct enabled_probe *probe = item;

	list_release(&probe->enablings, NULL);
	free(probe);
}

void engine_release_probes(struct d_engine *engine)
{
	table_release(&engine->probes_by_id, NULL);
	list_release(&engine->probes, free_probe);
	list_release(&engine->enablings, free);
}
