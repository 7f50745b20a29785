/* The emitter, and what random programs do not reach in the engines. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "bpf/emit.h"
#include "engines.h"

static struct ebpf_program *finish(struct ebpf_emitter *emitter)
{
	struct ebpf_program *program;
	struct error err;

	ebpf_exit(emitter);
	program = ebpf_finish(emitter, &err);
	assert_non_null(program);
	return program;
}

static void assert_refused(struct ebpf_emitter *emitter, const char *cause)
{
	struct error err;

	assert_null(ebpf_finish(emitter, &err));
	assert_non_null(strstr(err.message, cause));
}

TEST(first_mistake_is_reported_at_the_end)
{
	struct ebpf_emitter emitter = { 0 };
	struct ebpf_label label;

	ebpf_load(&emitter, 3, BPF_REG_0, BPF_REG_1, 0);
	ebpf_set(&emitter, 11, 0);
	ebpf_exit(&emitter);
	assert_refused(&emitter, "1, 2, 4 or 8 bytes");

	ebpf_goto(&emitter, ebpf_label_create(&emitter));
	assert_refused(&emitter, "never placed");

	ebpf_set(&emitter, BPF_REG_0, 0);
	assert_refused(&emitter, "past its end");

	label = ebpf_label_create(&emitter);
	ebpf_label_place(&emitter, label);
	ebpf_label_place(&emitter, label);
	assert_refused(&emitter, "placed twice");
}

TEST(unreachable_code_is_dropped)
{
	struct ebpf_emitter emitter = { 0 };
	struct ebpf_label label = ebpf_label_create(&emitter);
	struct ebpf_program *program;

	ebpf_set(&emitter, BPF_REG_0, 7);
	ebpf_exit(&emitter);
	ebpf_goto(&emitter, label);
	ebpf_label_place(&emitter, label);
	ebpf_set_data(&emitter, BPF_REG_0, (struct bytes){ "unused", 6 });
	program = finish(&emitter);
	assert_int_equal(program->count, 2);
	assert_int_equal(program->data_size, 0);
	assert_int_equal(run_on_both(program, NULL, NULL, NULL), 7);
	free(program);
}

TEST(jumps_reach_past_sixteen_bits_both_ways)
{
	struct ebpf_emitter emitter = { 0 };
	struct ebpf_label top = ebpf_label_create(&emitter), end = ebpf_label_create(&emitter);
	struct ebpf_program *program;

	ebpf_set(&emitter, BPF_REG_0, 0);
	ebpf_label_place(&emitter, top);
	ebpf_jump_imm(&emitter, BPF_JEQ, BPF_REG_1, 0, end);
	for (int i = 0; i < 70000; i++)
		ebpf_alu_imm(&emitter, BPF_ADD, BPF_REG_0, 1);
	ebpf_alu_imm(&emitter, BPF_SUB, BPF_REG_1, 1);
	ebpf_goto(&emitter, top);
	ebpf_label_place(&emitter, end);
	program = finish(&emitter);
	assert_int_equal(run_on_both(program, ebpf_pointer(3), NULL, NULL), 210000);
	free(program);
}

TEST(constants_move_with_the_program)
{
	struct ebpf_emitter emitter = { 0 };
	struct ebpf_program *program, *copy;

	ebpf_set_data(&emitter, BPF_REG_1, (struct bytes){ "abc", 3 });
	ebpf_set_data(&emitter, BPF_REG_9, (struct bytes){ "xyz", 3 });
	ebpf_load(&emitter, 1, BPF_REG_0, BPF_REG_9, 1);
	program = finish(&emitter);
	copy = malloc(ebpf_program_size(program));
	assert_non_null(copy);
	memcpy(copy, program, ebpf_program_size(program));
	memset(program, 0, ebpf_program_size(program));
	assert_int_equal(run_on_both(copy, NULL, NULL, NULL), 'y');
	free(program);
	free(copy);
}

static uint64_t join_digits(uint64_t a, uint64_t b, uint64_t c, uint64_t d, uint64_t e)
{
	if (EBPF_HAS_JIT)
		assert_int_equal((uintptr_t)__builtin_frame_address(0) % 16, 0);
	return (((a * 10 + b) * 10 + c) * 10 + d) * 10 + e;
}

TEST(helper_gets_its_arguments_and_an_aligned_stack_whatever_is_saved)
{
	static const ebpf_helper helpers[40] = { [39] = join_digits };

	for (int variant = 0; variant < 10; variant++) {
		int saved = variant / 2, has_stack = variant % 2;
		struct ebpf_emitter emitter = { 0 };
		struct ebpf_program *program;

		for (int i = 0; i < saved; i++)
			ebpf_set(&emitter, BPF_REG_6 + i, 100000);
		for (int i = BPF_REG_1; i <= BPF_REG_5; i++)
			ebpf_set(&emitter, i, i);
		if (has_stack)
			ebpf_store(&emitter, 8, BPF_REG_10, -EBPF_STACK_SIZE, BPF_REG_1);
		ebpf_call(&emitter, 39);
		if (has_stack) {
			ebpf_load(&emitter, 8, BPF_REG_1, BPF_REG_10, -EBPF_STACK_SIZE);
			ebpf_alu(&emitter, BPF_ADD, BPF_REG_0, BPF_REG_1);
		}
		for (int i = 0; i < saved; i++)
			ebpf_alu(&emitter, BPF_ADD, BPF_REG_0, BPF_REG_6 + i);
		program = finish(&emitter);
		assert_int_equal(run_on_both(program, NULL, NULL, helpers),
				 12345 + has_stack + saved * 100000);
		free(program);
	}
}

#define ROUNDS 200000

static uint64_t shared[2];

static void *run_rounds(void *runner)
{
	for (int i = 0; i < ROUNDS; i++)
		ebpf_run(runner, shared, NULL, NULL);
	return NULL;
}

TEST(atomics_lose_nothing_between_threads)
{
	struct ebpf_emitter emitter = { 0 };
	struct ebpf_runner runners[4];
	struct ebpf_program *program;
	pthread_t threads[4];
	uint64_t expected = 0;

	/* Each run takes a ticket, and mixes its square into the second word. */
	ebpf_set(&emitter, BPF_REG_0, 1);
	ebpf_atomic(&emitter, BPF_ADD | BPF_FETCH, 8, BPF_REG_1, 0, BPF_REG_0);
	ebpf_alu(&emitter, BPF_MUL, BPF_REG_0, BPF_REG_0);
	ebpf_atomic(&emitter, BPF_XOR | BPF_FETCH, 8, BPF_REG_1, 8, BPF_REG_0);
	program = finish(&emitter);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		runners[i] = (struct ebpf_runner){ .program = program };
		if (i % 2)
			ebpf_runner_init(&runners[i], program);
		assert_int_equal(pthread_create(&threads[i], NULL, run_rounds, &runners[i]), 0);
	}
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++) {
		pthread_join(threads[i], NULL);
		ebpf_runner_release(&runners[i]);
	}
	for (uint64_t ticket = 0; ticket < ARRAY_SIZE(threads) * ROUNDS; ticket++)
		expected ^= ticket * ticket;
	assert_int_equal(shared[0], ARRAY_SIZE(threads) * ROUNDS);
	assert_int_equal(shared[1], expected);
	free(program);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(first_mistake_is_reported_at_the_end),
		cmocka_unit_test(unreachable_code_is_dropped),
		cmocka_unit_test(jumps_reach_past_sixteen_bits_both_ways),
		cmocka_unit_test(constants_move_with_the_program),
		cmocka_unit_test(helper_gets_its_arguments_and_an_aligned_stack_whatever_is_saved),
		cmocka_unit_test(atomics_lose_nothing_between_threads),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
