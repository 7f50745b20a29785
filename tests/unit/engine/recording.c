#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "kernel/engine/state.h"
#include "rig.h"

#define MANY 50000

static void stay_on_this_cpu(void)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(sched_getcpu(), &cpus);
	require(!sched_setaffinity(0, sizeof(cpus), &cpus));
}

static void carry_one(void)
{
	syscall(SYS_getppid, 1234L);
}

static void carry_many(void)
{
	stay_on_this_cpu();
	for (long i = 0; i < MANY; i++)
		syscall(SYS_getppid, i);
}

static uint64_t value_of(size_t index)
{
	struct bytes data = seen_bytes(rig_record(index));

	return take(&data, 8);
}

static void carry_and_rename(void)
{
	stay_on_this_cpu();
	carry_one();
	prctl(PR_SET_NAME, "renamed");
}

TEST(call_and_tracepoint_are_recorded_and_counted)
{
	const struct kernel_event result =
		EVENT("result", FIELDS(SCALAR("ret", SIGNED, 8)), KERNEL_SYSCALL_EXIT,
		      .first = SYS_getppid, .last = SYS_getppid,
		      .fetches = FETCHES({ VALUE(KERNEL_ARGUMENT, .number = 1) }));
	const struct kernel_event rename =
		EVENT("rename", FIELDS(STRING("name")), KERNEL_RAW_TRACEPOINT, "task_rename",
		      .fetches = FETCHES({ VALUE(KERNEL_ARGUMENT, .number = 1) }));
	/* Each id needs another header. */
	const struct kernel_target targets[] = { recording(&carrier, 7), recording(&result, 300),
						 recording(&rename, 70000),
						 counting(&carrier, 1, NULL),
						 counting(&rename, 2, NULL) };
	uint64_t time = monotonic_ns();

	rig_set(targets, ARRAY_SIZE(targets));
	carry_one(); /* outside the scope */
	rig_run(carry_and_rename);
	rig_read(targets, ARRAY_SIZE(targets));
	assert_int_equal(rig.records.count, 3);
	for (size_t i = 0; i < 3; i++) {
		assert_int_equal(rig_record(i)->id, targets[i].id);
		assert_in_range(rig_record(i)->time, time, monotonic_ns());
		time = rig_record(i)->time;
	}
	assert_int_equal(value_of(0), 1234);
	assert_int_equal(value_of(1), getpid());
	assert_string_equal(rig_record(2)->data, "renamed");
	assert_int_equal(rig_count(1), 1);
	assert_int_equal(rig_count(2), 1);
}

static uint64_t lost_as_full(void)
{
	uint64_t lost = 0;

	for (size_t i = 0; i < geometry_ring_count(&rig.set.geometry); i++)
		lost += rig.set.rings[i].lost_full;
	return lost;
}

static void overflow(bool overwrites)
{
	struct kernel_target target;

	rig_make_rings(4096, 3, overwrites);
	target = recording(&carrier, 1);
	rig_set(&target, 1);
	rig_run(carry_many);
	rig_read(&target, 1);
	assert_in_range(rig.records.count, 2 * 4000 / 15, 3 * 4000 / 12);
}

TEST(full_ring_keeps_the_oldest_and_counts_the_rest)
{
	overflow(false);
	assert_int_equal(rig.records.count + lost_as_full(), MANY);
	for (size_t i = 0; i < rig.records.count; i++)
		assert_int_equal(value_of(i), i);
}

TEST(overwriting_ring_keeps_the_newest)
{
	size_t overwritten;

	overflow(true);
	overwritten = rig.readers[rig_record(0)->ring].overwritten;
	assert_int_equal(rig.records.count + overwritten, MANY);
	for (size_t i = 0; i < rig.records.count; i++)
		assert_int_equal(value_of(i), overwritten + i);
}

TEST(closed_ring_takes_and_loses_nothing)
{
	const struct kernel_target target = recording(&carrier, 1);

	rig_set(&target, 1);
	rig_open_rings(false);
	kernel_engine_settle(rig.engine);
	rig_run(carry_one);
	rig_read(&target, 1);
	assert_int_equal(rig.records.count, 0);
	assert_int_equal(rig_lost(), 0);
}

/* As if that many programs had been interrupted, on every CPU. */
static void hold_slots(size_t levels)
{
	for (size_t slot = 0; slot < (size_t)rig.engine->cpu_count * SCRATCH_LEVELS; slot++)
		((struct scratch *)(rig.engine->scratch.address + slot * SCRATCH_SIZE))->is_held =
			slot % SCRATCH_LEVELS < levels;
}

TEST(nested_writers_take_lanes_until_there_are_none)
{
	const struct kernel_target target = recording(&carrier, 1);

	rig_set(&target, 1);
	for (size_t lane = 0; lane < RING_LANES_PER_CPU; lane++) {
		uint64_t lost = lost_as_full();
		uint32_t ring;

		hold_slots(1 + lane);
		rig_run(carry_many);
		rig_read(&target, 1);
		ring = rig_record(0)->ring;
		assert_int_equal(ring,
				 geometry_lane(&rig.set.geometry,
					       geometry_cpu_of(&rig.set.geometry, ring), lane));
		assert_in_range(rig.records.count, 40000, MANY - 1);
		assert_int_equal(rig.records.count + lost_as_full() - lost, MANY);
		for (size_t i = 0; i < rig.records.count; i++)
			assert_int_equal(value_of(i), i);
		list_release(&rig.records, free);
	}
	hold_slots(SCRATCH_LEVELS);
	for (size_t i = 0; i < geometry_ring_count(&rig.set.geometry); i++)
		rig.set.rings[i].lost_full = 0;
	rig_run(carry_one);
	assert_int_equal(lost_as_full(), 1);
}

static void fault_in_the_kernel(void)
{
	stay_on_this_cpu();
	for (int i = 0; i < 10; i++)
		require(syscall(SYS_uname, raw_allocate(RING_PAGE)) == 0);
}

/* Its program faults too as it reads the field, and the kernel then skips it. */
TEST(firings_that_the_kernel_skips_are_kept_apart_from_losses)
{
	const struct kernel_event fault =
		EVENT("fault", carrier.class.fields, KERNEL_RAW_TRACEPOINT, "page_fault_kernel",
		      .fetches = FETCHES({ VALUE(KERNEL_LOAD_USER, .left = CONSTANT(RING_PAGE)) }));
	const struct kernel_target targets[] = { recording(&fault, 1), counting(&fault, 1, NULL) };

	rig_set(targets, 2);
	rig_run(fault_in_the_kernel);
	rig_read(targets, 2);
	assert_true(rig.records.count >= 10);
	assert_int_equal(rig_lost() + rig_count(0), 0);
	/* Any other process's may be skipped too. */
	assert_true(*kernel_rings_skipped(rig.rings) >= rig.records.count);
	assert_int_equal(*kernel_counters_skipped(rig.counters, 0),
			 *kernel_rings_skipped(rig.rings));
	assert_int_equal(rig_count(1), rig.records.count);
}

static bool *is_enough;

static void carry_until_enough(void)
{
	uint64_t *count = (uint64_t *)is_enough + 1;

	for (; !load_relaxed(is_enough); (*count)++)
		syscall(SYS_getppid, *count);
}

/* The reader runs meanwhile, timers interrupt the writer, and its program keeps being replaced. */
TEST(nothing_is_lost_or_doubled_as_things_change)
{
	const struct kernel_event timer =
		EVENT("timer", FIELDS(SCALAR("timer", UNSIGNED, 8)), KERNEL_RAW_TRACEPOINT,
		      "hrtimer_expire_entry", .fetches = FETCHES({ VALUE(KERNEL_ARGUMENT) }));
	const struct kernel_target targets[] = { recording(&carrier, 1), recording(&timer, 2),
						 counting(&timer, 2, NULL),
						 counting(&carrier, 1, NULL) };
	struct child child;
	uint64_t seen = 0;

	is_enough = mmap(NULL, 16, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	rig_set(targets, 3);
	child = child_start(carry_until_enough);
	kernel_scope_add(rig.scope, child.pid, false);
	child_let_go(child);
	for (size_t round = 0; round < 20 || rig_count(2) < 20; round++) {
		rig_set(targets, 3 + round % 2);
		rig_read(targets, 2);
		seen += rig.records.count;
		list_release(&rig.records, free);
	}
	store_relaxed(is_enough, true);
	child_wait(child);
	rig_read(targets, 2);
	assert_true(rig_count(1) > 0);
	assert_int_equal(seen + rig.records.count + lost_as_full(),
			 ((uint64_t *)is_enough)[1] + rig_count(2));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		RIG_TEST(call_and_tracepoint_are_recorded_and_counted),
		RIG_TEST(full_ring_keeps_the_oldest_and_counts_the_rest),
		RIG_TEST(overwriting_ring_keeps_the_newest),
		RIG_TEST(closed_ring_takes_and_loses_nothing),
		RIG_TEST(nested_writers_take_lanes_until_there_are_none),
		RIG_TEST(firings_that_the_kernel_skips_are_kept_apart_from_losses),
		RIG_TEST(nothing_is_lost_or_doubled_as_things_change),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
