#include "daemon/tracer/kernel/targets.h"

#include <stdlib.h>

#include "base/rights.h"
#include "broker/filters.h"

struct entry {
	struct kernel_target target;
	struct filter_set filters;
};

static struct entry *add_entry(struct targets *targets, const struct kernel_target *target,
			       struct error *err)
{
	struct entry *entry = malloc(sizeof(*entry));

	if (!entry || list_append(&targets->entries, entry, err)) {
		free(entry);
		error_no_memory(err);
		return NULL;
	}
	*entry = (struct entry){ *target };
	return entry;
}

static int add_filter(struct entry *entry, const char *filter, struct error *err)
{
	filter_set_add(&entry->filters, filter);
	return buffer_check(&entry->filters.texts, err);
}

int targets_add(struct targets *targets, const struct kernel_target *target, const char *filter,
		struct error *err)
{
	struct entry *entry = add_entry(targets, target, err);

	return entry ? add_filter(entry, filter, err) : -1;
}

int targets_merge(struct targets *targets, const struct kernel_target *target, uint32_t mark,
		  const char *filter, struct error *err)
{
	const uintptr_t key[] = { (uintptr_t)target->event, (uintptr_t)target->rings,
				  (uintptr_t)target->counters, target->id, mark };
	struct entry *entry = table_find(&targets->merged, table_key(key));

	if (!entry && (!(entry = add_entry(targets, target, err)) ||
		       table_add(&targets->merged, table_key(key), entry, err)))
		return -1;
	return add_filter(entry, filter, err);
}

bool targets_have_site(const struct targets *targets, enum kernel_site_kind kind)
{
	const struct entry *entry;

	list_for_each(entry, &targets->entries)
		if (entry->target.event->sites->kind == kind)
			return true;
	return false;
}

int targets_attach(const struct targets *targets, struct kernel_probes *probes,
		   const struct kernel_audience *audience, struct error *err)
{
	struct kernel_target *all = calloc(targets->entries.count + 1, sizeof(*all));
	const struct entry *entry;
	struct rights *before;
	int result;

	if (!all)
		return error_no_memory(err);
	list_for_each(entry, &targets->entries) {
		all[entry_at] = entry->target;
		if (!entry->filters.takes_all)
			all[entry_at].filters = buffer_bytes(&entry->filters.texts);
	}
	before = rights_assume(NULL);
	result = kernel_probes_set(probes, all, targets->entries.count, audience, err);
	rights_assume(before);
	free(all);
	return result;
}

static void free_entry(void *item)
{
	struct entry *entry = item;

	buffer_release(&entry->filters.texts);
	free(entry);
}

void targets_release(struct targets *targets)
{
	list_release(&targets->entries, free_entry);
	table_release(&targets->merged, NULL);
}
