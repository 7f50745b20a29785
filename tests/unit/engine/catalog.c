/* The verifier takes the program of every event that this kernel has. */
#include <stdlib.h>

#include "base/file.h"
#include "kernel/catalog.h"
#include "kernel/engine/hook.h"
#include "kernel/engine/program.h"
#include "rig.h"

static struct kernel_catalog *catalog;

static struct list list_tracepoints(void)
{
	struct list events = { 0 };
	struct error err;

	if (kernel_catalog_tracepoints(catalog, "*", &events, &err))
		fail_msg("%s", err.message);
	assert_true(events.count > 100);
	return events;
}

static void load(const struct use *use, const struct gate *gate)
{
	const struct program_order order = { use, 1, gate };
	const struct hook_place place = { use->site };
	struct code code;
	struct error err;
	int program = -1;

	if (program_build(&code, rig.engine, &order, &err) ||
	    (program = code_load(&code, rig.engine, hook_program_kind(&place),
				 use->target->event->class.name, &err)) < 0)
		fail_msg("%s", err.message);
	close(program);
	code_release(&code);
}

TEST(program_of_every_tracepoint_loads)
{
	struct list events = list_tracepoints();
	const struct kernel_event *event;
	struct error err;
	struct gate gate;

	assert_int_equal(gate_init(&gate, &rig.audience, NULL, &err), 0);
	list_for_each(event, &events) {
		const struct kernel_target target = recording(event, 0);

		for (size_t i = 0; i < event->site_count; i++)
			load(&(struct use){ &target, &event->sites[i] }, &gate);
	}
	gate_release(&gate, NULL);
	list_release(&events, NULL);
}

static void run_a_command(void)
{
	execl("/bin/sh", "sh", "-c", "/bin/true </dev/null; /bin/true", NULL);
}

/* Decoding the records shows that each has the layout of its class. */
static void record_all(struct list events, size_t least_records)
{
	struct kernel_target *targets = calloc(events.count, sizeof(*targets));

	for (size_t i = 0; i < events.count; i++) {
		targets[i] = recording(events.items[i], i);
		targets[i].contexts[targets[i].context_count++] = kernel_context_find("vtid");
	}
	rig_set(targets, events.count);
	rig_run(run_a_command);
	rig_read(targets, events.count);
	assert_true(rig.records.count >= least_records);
	free(targets);
	list_release(&events, NULL);
}

TEST(all_system_calls_are_recorded_at_once)
{
	struct list events = { 0 };
	struct error err;

	assert_int_equal(kernel_catalog_syscalls(catalog, "*", KERNEL_AT_BOTH, &events, &err), 0);
	record_all(events, 20);
}

TEST(all_tracepoints_are_recorded_at_once)
{
	descriptors_raise_limit();
	record_all(list_tracepoints(), 1000);
}

/* With an argument, it attaches to every tracepoint: the kernel takes minutes to undo that. */
int main(int argc, char **argv UNUSED)
{
	const struct CMUnitTest quick[] = {
		RIG_TEST(program_of_every_tracepoint_loads),
		RIG_TEST(all_system_calls_are_recorded_at_once),
	};
	const struct CMUnitTest slow[] = { RIG_TEST(all_tracepoints_are_recorded_at_once) };
	struct error err;
	int failures;

	rig_set_up(NULL); /* which skips everything without privileges */
	rig_tear_down(NULL);
	catalog = kernel_catalog_create(&err);
	assert_non_null(catalog);
	failures = argc > 1 ? cmocka_run_group_tests(slow, NULL, NULL)
			    : cmocka_run_group_tests(quick, NULL, NULL);
	kernel_catalog_destroy(catalog);
	return failures;
}
