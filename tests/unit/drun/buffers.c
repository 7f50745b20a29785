/* Principal buffers, speculations, and a program's life. */
#include <sched.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/atomic.h"
#include "base/raw.h"
#include "druntime/code.h"
#include "rig.h"

#define THREADS 4
#define FIRINGS 20000
#define RECORD_SIZE 24 /* of one trace() */

static struct {
	uint64_t count;
	int64_t last[THREADS];
} seen;

static void fire_many(size_t thread)
{
	for (int i = 1; i <= FIRINGS; i++)
		rig_fire(i, (int64_t)thread, NULL);
}

static void fire_up_to(int count)
{
	for (int i = 1; i <= count; i++)
		rig_fire(i, 0, NULL);
}

static int check_record(const struct d_record *record, void *is_ordered)
{
	const int64_t *values = (int64_t *)((char *)record->data + D_RECORD_HEADER_SIZE);

	assert_in_range(values[1], 0, THREADS - 1);
	assert_int_equal(values[2], values[0] ^ values[1]);
	if (is_ordered)
		assert_true(values[0] > seen.last[values[1]]);
	seen.last[values[1]] = values[0];
	seen.count++;
	return 0;
}

static void check_records(void)
{
	struct error err;

	assert_int_equal(d_engine_drain(rig.engine, check_record, NULL, &err), 0);
}

#define CHECKED "trace(arg0); trace(arg1); trace(arg0 ^ arg1);"

static void start(const char *program)
{
	memset(&seen, 0, sizeof(seen));
	rig_start(program);
}

static void assert_all_accounted(uint64_t fired)
{
	uint64_t accounted =
		seen.count + rig_drops(D_DROP_PRINCIPAL) + rig_drops(D_DROP_SPECULATIVE);

	/* The firings that the kernel skips may be other processes'. */
	if (rig.options.in_kernel)
		assert_in_range(fired, seen.count, accounted);
	else
		assert_int_equal(accounted, fired);
}

TEST(fired_is_recorded_plus_dropped)
{
	rig.options.buffer_size = 5000;
	start("fire { " CHECKED " }");
	run_threads(THREADS, fire_many, check_records);
	rig_stop();
	check_records();
	assert_all_accounted(THREADS * FIRINGS);
}

TEST(cpus_are_merged_in_order)
{
	struct error err;

	start("fire { " CHECKED " }");
	run_threads(THREADS, fire_many, NULL);
	assert_int_equal(d_engine_drain(rig.engine, check_record, &seen, &err), 0);
	assert_all_accounted(THREADS * FIRINGS);
}

TEST(switch_drops_the_newest)
{
	stay_on_one_cpu();
	rig.options.buffer_size = 3 * RECORD_SIZE + 8;
	start("fire { trace(arg0); }");
	for (int round = 0; round < 5000; round++) { /* more laps than a position counts */
		fire_up_to(4);
		assert_string_equal(rig_drain(), "1 2 3 ");
	}
	assert_all_accounted(5000);
}

TEST(ring_keeps_the_newest)
{
	stay_on_one_cpu();
	rig.options.policy = D_POLICY_RING;
	rig.options.buffer_size = 3 * RECORD_SIZE + 16;
	start("fire { trace(arg0); }");
	fire_up_to(100);
	assert_string_equal(rig_drain(), "");
	rig_stop();
	assert_string_equal(rig_drain(), "98 99 100 ");
	assert_string_equal(rig_drain(), "");
}

TEST(fill_keeps_room_for_end)
{
	stay_on_one_cpu();
	rig.options.policy = D_POLICY_FILL;
	rig.options.buffer_size = 3 * RECORD_SIZE;
	start("fire { trace(arg0); } END { trace(99L); }");
	fire_up_to(2);
	assert_false(d_engine_status(rig.engine).is_filled);
	fire_up_to(2);
	assert_true(d_engine_status(rig.engine).is_filled);
	rig_stop();
	assert_string_equal(rig_drain(), "1 2 99 ");
	assert_int_equal(rig_try_start("END { trace(execname); }"), E2BIG);
}

TEST(sizes_are_halved_or_refused)
{
	rig.options.buffer_size = 1LL << 50;
	start("BEGIN { trace(1); }");
	assert_int_equal(d_engine_options(rig.engine)->buffer_size, D_MAX_BUFFER_SIZE);
	rig.options.keeps_sizes = true;
	assert_int_equal(rig_try_start("BEGIN { trace(1); }"), ENOMEM);
	rig.options.buffer_size = 0;
	assert_int_equal(rig_try_start("BEGIN { trace(1); }"), ENOSPC);
}

TEST(after_exit_only_end_fires)
{
	start("BEGIN { trace(1); } tick-1ms /++n == 3/ { exit(7); } tick-1ms { trace(n); }"
	      "fire { trace(0); } END { trace(9); }");
	while (!d_engine_status(rig.engine).has_exited)
		d_engine_sleep(rig.engine, 3600 * NS_PER_S);
	assert_int_equal(d_engine_status(rig.engine).exit_status, 7);
	rig_fire(0, 0, NULL);
	rig_stop();
	assert_string_equal(rig_drain(), "1 1 2 7 9 ");
}

/* As a writer does that reserves room, and is then stopped or killed. */
static char *leave_hole(void)
{
	const struct d_layout *layout = &rig.mapping.code->layout;
	uint64_t cpu = sched_getcpu();
	uint64_t *head = &((struct d_cpu *)(rig.mapping.state + d_cpu_offset(cpu)))->head;
	char *hole = rig.mapping.state + layout->buffers + cpu * layout->buffer_stride +
		     d_position_offset(*head);

	*head = d_position_after(*head, RECORD_SIZE, 1, layout->buffer_size);
	return hole;
}

TEST(stopped_writer_costs_only_records_that_are_counted)
{
	char *hole;

	stay_on_one_cpu();
	rig.options.buffer_size = 3 * RECORD_SIZE;
	start("fire { trace(arg0); }");
	hole = leave_hole();
	fire_up_to(2);
	assert_string_equal(rig_drain(), "");
	while (!*rig_drain())
		d_engine_sleep(rig.engine, 10 * NS_PER_MS);
	assert_string_equal(rig.output.data, "1 2 ");
	assert_int_equal(rig_drops(D_DROP_PRINCIPAL), 1);

	fire_up_to(3);
	hole[D_RECORD_HEADER_SIZE] = 42; /* it goes on */
	rig_stop();
	assert_string_equal(rig_drain(), "2 3 ");
	assert_int_equal(rig_drops(D_DROP_PRINCIPAL), 2);
}

static pid_t start_writer(void)
{
	pid_t child = fork();

	if (child)
		return child;
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	rig.mapping.token = getpid();
	for (int64_t i = 0;; i++)
		rig_fire(i, 0, NULL);
}

/* Each firing counts and then records, so a killed one may have done only the first. */
TEST(killed_writers_lose_only_their_last_firing)
{
	const int writers = 20;
	int64_t counted = 0;

	start("fire { @ = count(); " CHECKED " }");
	for (int i = 0; i < writers; i++) {
		pid_t child = start_writer();

		for (int64_t before = counted; counted == before; check_records())
			rig_sum(&counted, 1, 1);
		kill(child, SIGKILL);
		assert_int_equal(waitpid(child, NULL, 0), child);
		d_engine_forget(rig.engine, child);
		rig_sum(&counted, 1, 1);
	}
	rig_stop();
	check_records();
	assert_in_range(counted - (seen.count + rig_drops(D_DROP_PRINCIPAL)), 0, writers);
}

TEST(clauses_are_interpreted_where_code_cannot_run)
{
	start("fire { trace(6 / arg0); }");
	assert_int_equal(mprotect((void *)rig.mapping.code, rig.mapping.code->size, PROT_READ), 0);
	rig.mapping.is_executable = false;
	fire_up_to(3);
	rig_fire(0, 0, NULL);
	assert_string_equal(rig_drain(), "6 3 2 !4@0 ");
}

static int ignore_record(const struct d_record *record UNUSED, void *unused UNUSED)
{
	return 0;
}

static int ignore_delta(const struct d_delta *delta UNUSED, void *unused UNUSED)
{
	return 0;
}

static void spoil(uint64_t *words, size_t count)
{
	for (int i = 0; i < 200; i++) {
		uint64_t noise = (uint64_t)random() << 33 ^ (uint64_t)random() << 11 ^ random();

		words[random() % count] = noise >> random() % 64;
	}
}

TEST(spoiled_state_harms_nobody)
{
	const struct d_layout *layout;
	struct error err;

	srandom(4);
	rig.options.buffer_size = rig.options.aggregation_size = rig.options.variable_size = 4096;
	rig.options.speculation_count = 2;
	rig.options.speculation_size = 1024;
	start("fire { s = strjoin(args[2], probename); a[s, arg0 & 7] = s; self->n++;"
	      "@q[a[s, arg1 & 7]] = llquantize(arg0, 10, 0, 3, 10); @m[arg0 & 3] = max(arg1);"
	      "trace(cleanpath(s)); a[s, arg1 & 7] = NULL; i = speculation(); }"
	      "fire { speculate(i); trace(arg0); } fire { commit(i); } ERROR { trace(arg1); }");
	layout = &rig.mapping.code->layout;
	for (int round = 0; round < 300; round++) {
		uint64_t *words = (uint64_t *)rig.mapping.state;

		spoil(words, layout->claims / 8);
		spoil(words + layout->constants / 8,
		      (layout->probes + 256 - layout->constants) / 8);
		spoil(words + layout->speculations / 8, (layout->limit - layout->speculations) / 8);
		((struct d_control *)words)->activity = D_ACTIVE;
		for (int i = 0; i < 20; i++)
			rig_fire(random(), random(), "a/b");
		assert_int_equal(d_engine_drain(rig.engine, ignore_record, NULL, &err), 0);
		assert_int_equal(d_engine_snapshot(rig.engine, ignore_delta, NULL, &err), 0);
	}
}

TEST(speculations_are_committed_or_discarded)
{
	rig.options.speculation_count = 2;
	rig.options.speculation_size = 2 * RECORD_SIZE;
	start("BEGIN { a = speculation(); b = speculation(); trace(speculation()); }"
	      "fire { speculate(a); trace(arg0); } fire { speculate(b); trace(-arg0); }"
	      "fire /arg0 == 3/ { trace(0L); } fire /arg0 == 3/ { discard(b); commit(a); commit(b); }"
	      "END { trace(speculation()); }");
	fire_up_to(4);
	rig_stop();
	assert_string_equal(rig_drain(), "0 0 1 2 1 ");
	assert_int_equal(rig_drops(D_DROP_SPECULATIVE), 2);
	assert_int_equal(rig_drops(D_DROP_SPECULATION_UNAVAILABLE), 1);
	assert_int_equal(rig_drops(D_DROP_SPECULATION_BUSY), 0);
}

TEST(threads_share_a_speculation)
{
	rig.options.speculation_size = 2 << 20;
	start("BEGIN { s = speculation(); } fire { speculate(s); " CHECKED " } END { commit(s); }");
	run_threads(THREADS, fire_many, NULL);
	rig_stop();
	check_records();
	assert_int_equal(seen.count, (2 << 20) / 40);
	assert_all_accounted(THREADS * FIRINGS);
}

static void commit_until_busy(size_t thread)
{
	while (!rig_drops(D_DROP_SPECULATION_BUSY))
		for (int i = 0; i < 100; i++)
			rig_fire(0, (int64_t)thread, NULL);
}

TEST(speculation_is_busy_while_it_is_committed)
{
	rig.options.policy = D_POLICY_RING;
	rig.options.speculation_count = 1;
	rig.string_size = 16384;
	start("fire { this->s = speculation(); } fire /this->s/ { speculate(this->s); trace(args[2]); }"
	      "fire { commit(this->s); }");
	run_threads(2, commit_until_busy, NULL);
	assert_true(rig_drops(D_DROP_SPECULATION_BUSY) > 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_BOTH(fired_is_recorded_plus_dropped),
		ON_BOTH(cpus_are_merged_in_order),
		ON_BOTH(switch_drops_the_newest),
		ON_BOTH(ring_keeps_the_newest),
		ON_BOTH(fill_keeps_room_for_end),
		ON_OWN(sizes_are_halved_or_refused),
		ON_BOTH(after_exit_only_end_fires),
		ON_OWN(stopped_writer_costs_only_records_that_are_counted),
		ON_OWN(killed_writers_lose_only_their_last_firing),
		ON_OWN(clauses_are_interpreted_where_code_cannot_run),
		ON_OWN(spoiled_state_harms_nobody),
		ON_BOTH(speculations_are_committed_or_discarded),
		ON_BOTH(threads_share_a_speculation),
		ON_OWN(speculation_is_busy_while_it_is_committed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
