#include "watch.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct watch watch;
static struct error err;

static void succeed(int result)
{
	if (result)
		fail_msg("%s", err.message);
}

int watch_set_up(void **state)
{
	rig_set_up(state);
	watch = (struct watch){ kernel_catalog_create(&err) };
	return !watch.catalog;
}

static void free_probe(void *probe)
{
	kernel_probe_destroy(probe);
}

int watch_tear_down(void **state)
{
	rig_tear_down(state);
	list_release(&watch.events, NULL);
	list_release(&watch.probes, free_probe);
	kernel_catalog_destroy(watch.catalog);
	free(watch.targets);
	return 0;
}

static void need(enum kernel_source source)
{
	if (!kernel_check(source, &err))
		return;
	printf("Skipped: %s\n", err.message);
	assert_true(err.code == EPERM || err.code == ENOTSUP);
	skip();
}

void watch_syscalls(const char *pattern)
{
	succeed(kernel_catalog_syscalls(watch.catalog, pattern, KERNEL_AT_BOTH, &watch.events,
					&err));
}

void watch_tracepoints(const char *pattern)
{
	need(KERNEL_SOURCE_TRACEPOINTS);
	succeed(kernel_catalog_tracepoints(watch.catalog, pattern, &watch.events, &err));
}

const struct kernel_probe *watch_probe(const char *name, struct kernel_location location)
{
	struct kernel_probe *probe;

	need(location.binary ? KERNEL_SOURCE_USER_PROBES : KERNEL_SOURCE_KERNEL_PROBES);
	probe = kernel_probe_create(name, &location, &err);
	succeed(!probe || list_append(&watch.probes, probe, &err));
	for (size_t i = 0; probe && i < probe->event_count; i++)
		succeed(list_append(&watch.events, &probe->events[i], &err));
	return probe;
}

void watch_start(void)
{
	free(watch.targets);
	watch.targets = calloc(watch.events.count + 1, sizeof(*watch.targets));
	for (size_t i = 0; i < watch.events.count; i++)
		watch.targets[i] = recording(watch.events.items[i], i);
	rig_set(watch.targets, watch.events.count);
}

static int compare_times(const void *left, const void *right)
{
	const struct seen *const *a = left, *const *b = right;

	return ((*a)->time > (*b)->time) - ((*a)->time < (*b)->time);
}

void watch_read(void)
{
	rig_read(watch.targets, watch.events.count);
	if (rig.records.count)
		qsort(rig.records.items, rig.records.count, sizeof(void *), compare_times);
}

pid_t watch_run(void (*work)(void))
{
	pid_t child;

	watch_start();
	child = rig_run(work);
	watch_read();
	return child;
}

static const struct sillage_class *class_of(const struct seen *seen)
{
	return &watch.targets[seen->id].event->class;
}

size_t count_of(const char *event)
{
	struct seen *seen;
	size_t count = 0;

	list_for_each(seen, &rig.records)
		count += !strcmp(class_of(seen)->name, event);
	return count;
}

const struct seen *nth(const char *event, size_t index)
{
	struct seen *seen;

	list_for_each(seen, &rig.records)
		if (!strcmp(class_of(seen)->name, event) && !index--)
			return seen;
	fail_msg("too few records of %s", event);
	abort();
}

static const struct sillage_field *locate(const struct seen *seen, const char *name,
					  struct bytes *data)
{
	struct bytes rest = seen_bytes(seen);
	uint64_t last = 0;

	class_for_each_field(field, class_of(seen)) {
		*data = rest;
		if (field->shape == SILLAGE_SHAPE_SCALAR)
			last = take(&rest, field->size);
		else if (field->shape == SILLAGE_SHAPE_STRING)
			take_string(&rest);
		else
			bytes_take(&rest, field->size * (field->length ? field->length : last));
		data->size -= rest.size;
		if (!strcmp(field->name, name))
			return field;
	}
	fail_msg("%s has no field %s", class_of(seen)->name, name);
	abort();
}

struct bytes data_of(const struct seen *seen, const char *field)
{
	struct bytes data;

	locate(seen, field, &data);
	return data;
}

int64_t number_of(const struct seen *seen, const char *name)
{
	struct bytes data;
	const struct sillage_field *field = locate(seen, name, &data);
	int unused = 64 - 8 * field->size;
	uint64_t value = take(&data, field->size);

	return field->type == SILLAGE_TYPE_SIGNED ? (int64_t)(value << unused) >> unused
						  : (int64_t)value;
}

const char *text_of(const struct seen *seen, const char *field)
{
	return data_of(seen, field).data;
}

const char *fields_of(const char *name)
{
	static char text[1024];
	struct kernel_event *event;
	size_t size = 0;

	text[1] = '\0';
	list_for_each(event, &watch.events)
		if (!strcmp(event->class.name, name))
			class_for_each_field(field, &event->class)
				size += snprintf(text + size, sizeof(text) - size, " %s",
						 field->name);
	return text + 1;
}

bool sees_all_processes(void)
{
	struct stat namespace;

	return !stat("/proc/self/ns/pid", &namespace) && namespace.st_ino == INITIAL_PID_NAMESPACE;
}
