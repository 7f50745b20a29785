#include "daemon/tracer/maps/store.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/proc.h"
#include "base/rights.h"
#include "daemon/tracer/rings.h"

static int make_counters(struct store *store, struct error *err)
{
	struct rights *before;

	if (store->owner.type != MAP_GROUP_KERNEL)
		return shared_file_create(&store->file, "sillage-counters",
					  counters_file_size(&store->geometry), err);
	before = rights_assume(NULL);
	store->in_kernel = kernel_counters_create(&store->geometry, err);
	rights_assume(before);
	return store->in_kernel ? 0 : -1;
}

struct store *store_create(const struct store_owner *owner, pid_t pid, uint32_t key_limit,
			   struct error *err)
{
	const struct counter_geometry geometry = { rings_cpu_count(), COUNTER_OF_KEY(key_limit) };
	struct store *store = malloc(sizeof(*store));

	if (!store) {
		error_no_memory(err);
		return NULL;
	}
	*store = (struct store){ *owner, pid, .geometry = geometry };
	if (make_counters(store, err)) {
		free(store);
		return NULL;
	}
	if (owner->type == MAP_GROUP_PROCESS)
		proc_name(store->pid, store->process_name, sizeof(store->process_name));
	return store;
}

void store_free(struct store *store)
{
	for (uint32_t cpu = 0; store->baselines && cpu < store->geometry.cpu_count; cpu++)
		free(store->baselines[cpu].values);
	free(store->baselines);
	shared_file_release(&store->file);
	kernel_counters_destroy(store->in_kernel);
	free(store);
}

/* Reading a page that nobody has written would allocate it, so holes are skipped. */
static bool add_row(const struct store *store, size_t row, uint64_t *sums, size_t count)
{
	const uint64_t *words = store->file.address;
	size_t first = row * counters_row_length(&store->geometry), end = first + count;
	bool is_touched = false;

	for (size_t at = first; at < end;) {
		off_t data = lseek(store->file.fd, (off_t)(at * sizeof(*words)), SEEK_DATA), hole;
		size_t stop;

		if (data < 0 || (size_t)data / sizeof(*words) >= end)
			break;
		hole = lseek(store->file.fd, data, SEEK_HOLE);
		stop = hole <= data ? end : MIN((size_t)hole / sizeof(*words), end);
		for (at = (size_t)data / sizeof(*words); at < stop; at++)
			sums[at - first] += load_relaxed(&words[at]);
		is_touched = true;
	}
	return is_touched;
}

static bool add_rows(const struct store *store, uint32_t cpu, uint64_t *sums, size_t count)
{
	bool is_touched;

	if (store->in_kernel) {
		for (size_t i = 0; i < count; i++)
			sums[i] += counters_read(kernel_counters_address(store->in_kernel),
						 &store->geometry, cpu, i);
		return true;
	}
	is_touched = add_row(store, cpu, sums, count);
	return add_row(store, (size_t)store->geometry.cpu_count + cpu, sums, count) || is_touched;
}

bool store_add_cpu(const struct store *store, uint32_t cpu, uint64_t *sums, size_t count)
{
	if (!add_rows(store, cpu, sums, count))
		return false;
	for (size_t i = 0; store->baselines && i < MIN(store->baselines[cpu].count, count); i++)
		sums[i] -= store->baselines[cpu].values[i];
	return true;
}

void store_add_all(const struct store *store, uint64_t *sums, size_t count)
{
	for (uint32_t cpu = 0; cpu < store->geometry.cpu_count; cpu++)
		store_add_cpu(store, cpu, sums, count);
}

int store_clear(struct store *store, size_t count, struct error *err)
{
	if (!store->baselines)
		store->baselines = calloc(store->geometry.cpu_count, sizeof(*store->baselines));
	if (!store->baselines)
		return error_no_memory(err);
	if (store->in_kernel)
		*kernel_counters_skipped(store->in_kernel, COUNTER_UNCOUNTED) = 0;
	for (uint32_t cpu = 0; cpu < store->geometry.cpu_count; cpu++) {
		uint64_t *values = calloc(count, sizeof(*values));

		if (!values)
			return error_no_memory(err);
		if (add_rows(store, cpu, values, count)) {
			free(store->baselines[cpu].values);
			store->baselines[cpu] = (struct baseline){ values, count };
		} else {
			free(values);
		}
	}
	return 0;
}
