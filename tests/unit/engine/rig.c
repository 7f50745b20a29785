#include "rig.h"

#include <bpf/libbpf.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "ring/record.h"

#define EXIT_SKIPPED 77

struct rig rig;

const struct kernel_event carrier = EVENT("carrier", FIELDS(SCALAR("value", UNSIGNED, 8)),
					  ENTRY(getppid), .fetches = FETCHES({ REGISTER(rdi) }));

static void *made(void *object, const struct error *err)
{
	if (!object)
		fail_msg("%s", err->message);
	return object;
}

int rig_set_up(void **state UNUSED)
{
	struct error err;

	rig = (struct rig){ kernel_engine_create(NULL, &err),
			    .counter_geometry = { libbpf_num_possible_cpus(), COUNTERS } };
	if (!rig.engine && (err.code == EPERM || err.code == EACCES || err.code == ENOTSUP ||
			    err.code == ENOSYS)) {
		printf("Skipped: %s\n", err.message);
		exit(EXIT_SKIPPED);
	}
	made(rig.engine, &err);
	rig.probes = made(kernel_probes_create(rig.engine, &err), &err);
	rig.audience.scope = rig.scope = made(kernel_scope_create(rig.engine, &err), &err);
	rig.counters = made(kernel_counters_create(&rig.counter_geometry, &err), &err);
	rig_make_rings(1 << 20, 4, false);
	return 0;
}

int rig_tear_down(void **state UNUSED)
{
	kernel_probes_destroy(rig.probes);
	kernel_rings_destroy(rig.rings);
	kernel_counters_destroy(rig.counters);
	kernel_scope_destroy(rig.scope);
	kernel_engine_destroy(rig.engine);
	free(rig.readers);
	list_release(&rig.records, free);
	return 0;
}

static size_t ring_count(void)
{
	return geometry_ring_count(&rig.set.geometry);
}

void rig_make_rings(uint32_t subbuf_size, uint32_t subbuf_count, bool overwrites)
{
	const struct ring_geometry geometry = { rig.counter_geometry.cpu_count, subbuf_size,
						subbuf_count, overwrites };
	struct error err;

	kernel_rings_destroy(rig.rings);
	free(rig.readers);
	rig.rings = made(kernel_rings_create(&geometry, &err), &err);
	rig.set = ring_set_at(kernel_rings_address(rig.rings), &geometry);
	rig.readers = calloc(ring_count(), sizeof(*rig.readers));
	for (uint32_t i = 0; i < ring_count(); i++)
		ring_reader_init(&rig.readers[i], &rig.set, i, monotonic_ns());
	rig_open_rings(true);
}

void rig_open_rings(bool is_open)
{
	for (size_t i = 0; i < ring_count(); i++)
		store_release(&rig.set.rings[i].is_open, is_open);
}

struct kernel_target recording(const struct kernel_event *event, uint32_t id)
{
	return (struct kernel_target){ event, KERNEL_ACTION_RECORD, id, .rings = rig.rings };
}

struct kernel_target counting(const struct kernel_event *event, uint32_t counter,
			      const char *filter)
{
	return (struct kernel_target){ event,
				       KERNEL_ACTION_COUNT,
				       counter,
				       { filter, filter ? strlen(filter) + 1 : 0 },
				       .counters = rig.counters };
}

void rig_set(const struct kernel_target *targets, size_t count)
{
	struct error err;

	if (kernel_probes_set(rig.probes, targets, count, &rig.audience, &err))
		fail_msg("%s", err.message);
}

void require(bool condition)
{
	if (!condition)
		_exit(1);
}

struct child child_start(void (*work)(void))
{
	int ends[2];
	pid_t pid;
	char go;

	assert_int_equal(pipe(ends), 0);
	pid = fork();
	assert_true(pid >= 0);
	if (!pid) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		signal(SIGSEGV, SIG_DFL);
		require(read(ends[0], &go, 1) == 1);
		work();
		_exit(0);
	}
	close(ends[0]);
	return (struct child){ pid, ends[1] };
}

void child_let_go(struct child child)
{
	assert_int_equal(write(child.gate, "", 1), 1);
	close(child.gate);
}

void child_wait(struct child child)
{
	int status;

	assert_int_equal(waitpid(child.pid, &status, 0), child.pid);
	assert_int_equal(status, 0);
}

pid_t rig_run(void (*work)(void))
{
	struct child child = child_start(work);

	kernel_scope_add(rig.scope, child.pid, false);
	child_let_go(child);
	child_wait(child);
	return child.pid;
}

uint64_t take(struct bytes *input, size_t size)
{
	const void *data = bytes_take(input, size);
	uint64_t value = 0;

	assert_non_null(data);
	memcpy(&value, data, size);
	return value;
}

const char *take_string(struct bytes *input)
{
	const char *text = bytes_take(input, strnlen(input->data, input->size) + 1);

	assert_non_null(text);
	return text;
}

static void skip_fields(struct bytes *input, const struct sillage_field *field)
{
	for (uint64_t last = 0; field->name; field++) {
		if (!field_is_written(field))
			continue;
		if (field->shape == SILLAGE_SHAPE_SCALAR)
			last = take(input, field->size);
		else if (field->shape == SILLAGE_SHAPE_STRING)
			take_string(input);
		else
			assert_non_null(bytes_take(
				input, field->size * (field->length ? field->length : last)));
	}
}

static void skip_record(struct bytes *input, uint32_t id, const struct kernel_target *target,
			size_t count)
{
	for (; count && (target->id != id || !target->rings); count--)
		target++;
	assert_true(count);
	if (target->action == KERNEL_ACTION_NOTIFY) {
		assert_non_null(bytes_take(input, take(input, 4)));
		return;
	}
	for (size_t i = 0; i < target->context_count; i++)
		skip_fields(input, kernel_context_fields(target->contexts[i]));
	skip_fields(input, target->event->class.fields);
}

static void read_run(uint32_t ring, struct ring_run run, const struct kernel_target *targets,
		     size_t count)
{
	uint64_t time = run.begin;
	struct error err;

	for (; run.records.size; run.count--) {
		uint32_t id = take(&run.records, 1);
		size_t time_size = id == HEADER_EXTENDED ? 8 : id == HEADER_MEDIUM ? 4 : 3, size;
		struct bytes start;
		struct seen *seen;

		if (id >= HEADER_MEDIUM)
			id = take(&run.records, time_size / 2);
		time += (take(&run.records, time_size) - time) & UINT64_MAX >> (64 - 8 * time_size);
		start = run.records;
		skip_record(&run.records, id, targets, count);
		size = start.size - run.records.size;
		seen = malloc(sizeof(*seen) + size);
		*seen = (struct seen){ ring, id, time, size };
		memcpy(seen->data, start.data, size);
		assert_int_equal(list_append(&rig.records, seen, &err), 0);
	}
	assert_int_equal(run.count, 0);
	assert_int_equal(time, run.end);
}

void rig_read(const struct kernel_target *targets, size_t count)
{
	struct ring_run run;

	for (uint32_t i = 0; i < ring_count(); i++) {
		for (size_t runs = 0; runs <= rig.set.geometry.subbuf_count &&
				      ring_reader_take(&rig.readers[i], true, NULL, &run);
		     runs++)
			read_run(i, run, targets, count);
		ring_reader_release(&rig.readers[i]);
	}
}

const struct seen *rig_record(size_t index)
{
	assert_in_range(index + 1, 1, rig.records.count);
	return rig.records.items[index];
}

uint64_t rig_lost(void)
{
	uint64_t lost = 0;

	kernel_probes_collect_misses(rig.probes);
	for (size_t i = 0; i < ring_count(); i++)
		lost += ring_reader_lost(&rig.readers[i]);
	return lost;
}

uint64_t rig_count(uint32_t counter)
{
	uint64_t sum = 0;

	for (size_t cpu = 0; cpu < rig.counter_geometry.cpu_count; cpu++)
		sum += counters_read(kernel_counters_address(rig.counters), &rig.counter_geometry,
				     cpu, counter);
	return sum;
}
