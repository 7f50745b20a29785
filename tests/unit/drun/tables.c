/* Aggregations and dynamic variables. */
#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

#include "base/atomic.h"
#include "druntime/code.h"
#include "rig.h"

#define THREADS 4
#define KEYS 4

static int64_t sums[1 << 20];
static size_t firings_each;
static uint64_t handled;

static void start(const char *program)
{
	memset(sums, 0, sizeof(sums));
	firings_each = rig.options.in_kernel ? 20000 : 500000;
	rig_start(program);
}

static void fire_many(size_t thread)
{
	for (size_t i = 0; i < firings_each; i++)
		rig_fire((int64_t)i, (int64_t)thread, NULL);
}

static void take_sums(void)
{
	rig_sum(sums, KEYS, 1);
}

static void fire_in_handler(int signal UNUSED)
{
	rig_fire(0, 0, NULL);
	fetch_add(&handled, 1);
}

TEST(counts_are_exact_under_threads_signals_and_snapshots)
{
	handled = 0;
	start("fire { @[arg0 & 3] = count(); }");
	signal(SIGPROF, fire_in_handler);
	setitimer(ITIMER_PROF, &(struct itimerval){ { 0, 100 }, { 0, 100 } }, NULL);
	run_threads(THREADS, fire_many, take_sums);
	setitimer(ITIMER_PROF, &(struct itimerval){ 0 }, NULL);
	signal(SIGPROF, SIG_IGN);
	rig_stop();
	take_sums();
	if (rig.options.in_kernel && rig_drops(D_DROP_PRINCIPAL)) {
		/* Where it preempts programs, the kernel skips some firings: anybody's. */
		assert_in_range(THREADS * firings_each + handled -
					(sums[0] + sums[1] + sums[2] + sums[3]),
				0, rig_drops(D_DROP_PRINCIPAL));
		return;
	}
	for (size_t key = 0; key < KEYS; key++)
		assert_int_equal(sums[key], THREADS * firings_each / KEYS + (key ? 0 : handled));
}

TEST(million_keys_fit_by_default)
{
	start("fire { @[arg0] = sum(arg0); }");
	for (size_t key = 0; key < ARRAY_SIZE(sums); key++)
		rig_fire((int64_t)key, 0, NULL);
	rig_sum(sums, ARRAY_SIZE(sums), 1);
	for (size_t key = 0; key < ARRAY_SIZE(sums); key++)
		if (sums[key] != (int64_t)key)
			fail_msg("key %zu", key);
}

/* A product alone would bring these together. */
TEST(keys_at_any_stride_fill_the_table)
{
	static const int64_t strides[] = { 1, 4096, 1LL << 40, 832040, 956722026041 };

	stay_on_one_cpu();
	rig.options.aggregation_size = 4096 * 32;
	for (size_t i = 0; i < ARRAY_SIZE(strides); i++) {
		start("fire { @[arg0] = count(); }");
		for (int64_t key = 0; key < 4096; key++)
			rig_fire(key * strides[i], 0, NULL);
		assert_int_equal(rig_drops(D_DROP_AGGREGATION), 0);
	}
}

TEST(strings_of_every_length_are_keys)
{
	char text[64] = "";

	rig.string_size = 42;
	start("fire { a[args[2]]++; @[a[copyinstr(arg0)]] = count(); }");
	for (size_t length = 0; length < 50; length++) {
		memset(text, 'x', sizeof(text) - 1);
		text[length] = '\0';
		rig_fire((intptr_t)text, 0, text);
	}
	rig_sum(sums, 10, 1);
	/* From 41 bytes on, they are cut to the same key. */
	assert_memory_equal(sums, ((int64_t[]){ 0, 42, 1, 1, 1, 1, 1, 1, 1, 1 }),
			    10 * sizeof(*sums));
}

TEST(full_table_counts_its_drops_and_is_used_again)
{
	stay_on_one_cpu();
	rig.options.aggregation_size = 320; /* ten entries */
	start("fire { @[arg0] = count(); }");
	for (int round = 0; round < 3; round++) {
		for (int i = 0; i < 50; i++)
			rig_fire(25 * round + i % 25, 0, NULL);
		rig_sum(sums, 75, 1);
	}
	for (int key = 0; key < 75; key++)
		assert_int_equal(sums[key], key % 25 < 10 ? 2 : 0);
	assert_int_equal(rig_drops(D_DROP_AGGREGATION), 3 * 30);
}

/* A thread that is stopped in a clause is a claim that stays. */
TEST(lingering_firing_hides_and_repeats_nothing)
{
	struct d_claim *claim;

	stay_on_one_cpu();
	rig.options.aggregation_size = 64; /* two entries */
	start("fire { @[arg0] = count(); }");
	claim = (struct d_claim *)(rig.mapping.state + rig.mapping.code->layout.claims);
	claim->owner = 1;
	for (int round = 1; round <= 4; round++) {
		rig_fire(0, 0, NULL);
		rig_fire(1, 0, NULL);
		take_sums();
		assert_int_equal(sums[0], round);
		assert_int_equal(sums[1], round);
	}
	d_engine_forget(rig.engine, 1);
	take_sums();
	rig_fire(2, 0, NULL);
	rig_fire(3, 0, NULL);
	take_sums();
	assert_memory_equal(sums, ((int64_t[]){ 4, 4, 1, 1 }), KEYS * sizeof(*sums));
}

static void aggregate(const char *program, const int64_t *values, size_t count, size_t words)
{
	stay_on_one_cpu();
	start(program);
	for (size_t i = 0; i < count; i++)
		rig_fire(values[i], 0, NULL);
	rig_sum(sums, 1, words);
}

#define AGGREGATE(function, words, ...)                                           \
	aggregate("fire { @ = " function "; }", (const int64_t[]){ __VA_ARGS__ }, \
		  ARRAY_SIZE(((const int64_t[]){ __VA_ARGS__ })), words)

TEST(functions_have_dtraces_layout)
{
	const unsigned __int128 squares = (unsigned __int128)3 * INT64_MAX * INT64_MAX + 25;

	AGGREGATE("min(args[0])", 1, 3, -5, 9);
	assert_int_equal(sums[0], -5);
	AGGREGATE("max(args[0])", 1, -3, -5, INT64_MIN);
	assert_int_equal(sums[0], -3);
	AGGREGATE("stddev(args[0])", 4, INT64_MAX, -INT64_MAX, INT64_MAX, -5);
	assert_memory_equal(
		sums, ((uint64_t[]){ 4, INT64_MAX - 5, (uint64_t)squares, squares >> 64 }), 32);

	AGGREGATE("quantize(args[0], 3)", 127, INT64_MIN, -4, -3, 0, 1, 4, 7, INT64_MAX);
	assert_true(sums[0] == 3 && sums[126] == 3);
	assert_memory_equal(sums + 60, ((int64_t[]){ 3, 3, 0, 3, 3, 0, 6 }), 56);
	AGGREGATE("lquantize(args[0], -10, 20, 10)", 6, INT64_MIN, -10, -1, 19, 20, 1LL << 32);
	assert_memory_equal(sums + 1, ((int64_t[]){ 1, 2, 0, 1, 2 }), 40);
	/* < 10, 10 to 90, 100 to 900, >= 1000 */
	AGGREGATE("llquantize(args[0], 10, 1, 2, 10)", 21, -1, 9, 10, 99, 100, 999, 1000);
	assert_true(sums[1] == 2 && sums[2] == 1 && sums[10] == 1 && sums[11] == 1 &&
		    sums[19] == 1 && sums[20] == 1);
}

TEST(threads_have_their_own_variables)
{
	start("self long last;"
	      "fire { @[self->last != arg0] = count(); self->last = arg0 + 1; }"
	      "fire { self->brief = 1; a[arg1, arg0] = arg0 + 1; }"
	      "fire { @[2 + (a[arg1, arg0] != arg0 + self->brief)] = count();"
	      "a[arg1, arg0] = 0; self->brief = 0; }");
	firings_each /= 10;
	run_threads(THREADS, fire_many, NULL);
	take_sums();
	assert_in_range(sums[1], 0, rig_drops(D_DROP_PRINCIPAL));
	assert_in_range(THREADS * firings_each - sums[2], 0, rig_drops(D_DROP_PRINCIPAL));
	assert_int_equal(sums[3] + rig_drops(D_DROP_DYNAMIC), 0);
}

/* A key that was there twice would be found again after it has been removed. */
TEST(racing_threads_make_one_variable)
{
	start("fire /arg1 >= 0/ { a[arg0] = 1; }"
	      "fire /arg1 < 0/ { @[a[arg0]] = count(); a[arg0] = 0; @[2 + a[arg0]] = count(); }");
	firings_each /= 5;
	run_threads(THREADS, fire_many, NULL);
	fire_many(-1);
	take_sums();
	assert_int_equal(sums[0] + sums[3], 0);
	assert_in_range(firings_each - sums[1], 0, rig_drops(D_DROP_PRINCIPAL));
}

TEST(variables_fill_their_room_and_free_it_at_once)
{
	rig.options.variable_size = 1000 * 32;
	start("fire /arg1/ { a[arg0] = arg1; @[1] = count(); } fire /!arg1/ { a[arg0] = 0; }");
	for (int round = 1; round <= 2; round++) {
		for (int i = 0; i < 3000; i++)
			rig_fire(3000 * round + i, 1, NULL);
		for (int i = 0; i < 3000; i++)
			rig_fire(3000 * round + i, 0, NULL);
		take_sums();
		assert_in_range(sums[1], 990 * round, 1000 * round);
		assert_int_equal(sums[1] + rig_drops(D_DROP_DYNAMIC), 3000 * round);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		ON_BOTH(counts_are_exact_under_threads_signals_and_snapshots),
		ON_OWN(million_keys_fit_by_default),
		ON_OWN(keys_at_any_stride_fill_the_table),
		ON_BOTH(strings_of_every_length_are_keys),
		ON_BOTH(full_table_counts_its_drops_and_is_used_again),
		ON_OWN(lingering_firing_hides_and_repeats_nothing),
		ON_BOTH(functions_have_dtraces_layout),
		ON_BOTH(threads_have_their_own_variables),
		ON_BOTH(racing_threads_make_one_variable),
		ON_BOTH(variables_fill_their_room_and_free_it_at_once),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
