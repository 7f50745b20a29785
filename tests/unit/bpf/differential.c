/* Seeded random programs must leave the same registers and stack on every engine. */
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../unit.h"
#include "bpf/emit.h"
#include "bpf/jit.h"
#include "bpf/runner.h"
#include "random.h"

#define REGISTERS 10
#define CELLS 2 /* words of stack that the random instructions work on */
#define WORDS (REGISTERS + CELLS)
#define STEPS 24

/* The stack, from the top: the address of the state, then a copy of the state. */
#define ADDRESS_AT (-8)
#define WORD_AT(word) (ADDRESS_AT - 8 * (WORDS - (word)))

struct state {
	uint64_t words[WORDS];
};

/* Whether to use what Linux 6.6 added: signed loads, moves and division, and bswap. */
static bool use_recent;

static int random_register(void)
{
	return random_below(REGISTERS);
}

/* Draws the registers or the constant. */
static struct bpf_insn with_operands(int code)
{
	struct bpf_insn insn = { .code = code, .dst_reg = random_register() };

	if (one_in(2)) {
		insn.code |= BPF_X;
		insn.src_reg = random_register();
	} else {
		insn.imm = (int32_t)random_integer();
	}
	return insn;
}

static void emit_arithmetic(struct ebpf_emitter *emitter)
{
	static const int operations[] = { BPF_ADD, BPF_SUB, BPF_MUL, BPF_DIV, BPF_MOD,	BPF_OR,
					  BPF_AND, BPF_XOR, BPF_LSH, BPF_RSH, BPF_ARSH, BPF_MOV };
	int op = RANDOM_ITEM(operations);
	bool is_wide = one_in(2), is_constant;
	struct bpf_insn insn = with_operands((is_wide ? BPF_ALU64 : BPF_ALU) | op);

	/* The verifier refuses constant shifts that are too long, and constant divisors of 0. */
	is_constant = BPF_SRC(insn.code) == BPF_K;
	if (op == BPF_LSH || op == BPF_RSH || op == BPF_ARSH)
		insn.imm &= is_wide ? 63 : 31;
	if (op == BPF_DIV || op == BPF_MOD) {
		insn.imm += is_constant && !insn.imm;
		insn.off = use_recent && one_in(2);
	}
	if (op == BPF_MOV && !is_constant && use_recent && one_in(2))
		insn.off = 8 << random_below(is_wide ? 3 : 2);
	ebpf_emit(emitter, insn);
}

static void emit_unary(struct ebpf_emitter *emitter)
{
	static const int codes[] = { BPF_ALU | BPF_NEG, BPF_ALU64 | BPF_NEG,
				     BPF_ALU | BPF_END | BPF_TO_LE, BPF_ALU | BPF_END | BPF_TO_BE,
				     BPF_ALU64 | BPF_END };
	struct bpf_insn insn = { .code = codes[random_below(ARRAY_SIZE(codes) - !use_recent)] };

	insn.dst_reg = random_register();
	if (BPF_OP(insn.code) == BPF_END)
		insn.imm = 16 << random_below(3);
	ebpf_emit(emitter, insn);
}

static void emit_constant(struct ebpf_emitter *emitter)
{
	int dst = random_register();

	ebpf_set(emitter, dst, random_integer());
}

/* The base is the frame pointer, or any other register for the time of one access. */
static void emit_access(struct ebpf_emitter *emitter)
{
	static const int atomics[] = { BPF_ADD,
				       BPF_AND,
				       BPF_OR,
				       BPF_XOR,
				       BPF_ADD | BPF_FETCH,
				       BPF_AND | BPF_FETCH,
				       BPF_OR | BPF_FETCH,
				       BPF_XOR | BPF_FETCH,
				       BPF_XCHG,
				       BPF_CMPXCHG };
	static const int size_codes[] = { [1] = BPF_B, [2] = BPF_H, [4] = BPF_W, [8] = BPF_DW };
	unsigned size = 1U << random_below(4), kind = random_below(6);
	int reg = random_register(), base = 1 + random_below(REGISTERS);
	int offset = WORD_AT(REGISTERS) + random_below(CELLS * 8 / size) * size;

	if (base == reg)
		base = BPF_REG_10;
	if (base != BPF_REG_10) {
		int bias = one_in(2) ? 256 : 0;

		ebpf_alu(emitter, BPF_MOV, base, BPF_REG_10);
		ebpf_alu_imm(emitter, BPF_ADD, base, -bias);
		offset += bias;
	}
	if (kind == 0)
		ebpf_store(emitter, size, base, offset, reg);
	else if (kind == 1)
		ebpf_emit(emitter, (struct bpf_insn){ BPF_ST | BPF_MEM | size_codes[size], base, 0,
						      offset, (int32_t)random_integer() });
	else if (kind > 2 && size >= 4)
		ebpf_atomic(emitter, RANDOM_ITEM(atomics), size, base, offset, reg);
	else if (use_recent && one_in(2))
		ebpf_load_signed(emitter, size, reg, base, offset);
	else
		ebpf_load(emitter, size, reg, base, offset);
	if (base != BPF_REG_10)
		ebpf_load(emitter, 8, base, BPF_REG_10, WORD_AT(base));
}

static void emit_plain(struct ebpf_emitter *emitter)
{
	static void (*const kinds[])(struct ebpf_emitter *) = { emit_arithmetic, emit_arithmetic,
								emit_arithmetic, emit_unary,
								emit_constant,	 emit_access,
								emit_access };

	RANDOM_ITEM(kinds)(emitter);
}

static void emit_choice(struct ebpf_emitter *emitter)
{
	static const int jumps[] = { BPF_JEQ, BPF_JNE,	BPF_JSET, BPF_JGT,  BPF_JGE, BPF_JLT,
				     BPF_JLE, BPF_JSGT, BPF_JSGE, BPF_JSLT, BPF_JSLE };
	struct ebpf_label other = ebpf_label_create(emitter), done = ebpf_label_create(emitter);
	int class = one_in(2) ? BPF_JMP : BPF_JMP32;

	ebpf_emit_jump(emitter, with_operands(class | RANDOM_ITEM(jumps)), other);
	emit_plain(emitter);
	ebpf_goto(emitter, done);
	emit_plain(emitter); /* the verifier would refuse this, were it kept */
	ebpf_label_place(emitter, other);
	emit_plain(emitter);
	ebpf_label_place(emitter, done);
}

/* Loads the state that R1 points to, stirs it, and stores it back. */
static struct ebpf_program *random_program(void)
{
	struct ebpf_emitter emitter = { 0 };
	struct ebpf_program *program;
	struct error err;

	ebpf_store(&emitter, 8, BPF_REG_10, ADDRESS_AT, BPF_REG_1);
	for (int i = 0; i < WORDS; i++) {
		ebpf_load(&emitter, 8, BPF_REG_0, BPF_REG_1, 8 * i);
		ebpf_store(&emitter, 8, BPF_REG_10, WORD_AT(i), BPF_REG_0);
	}
	for (int i = 0; i < REGISTERS; i++)
		ebpf_load(&emitter, 8, i, BPF_REG_10, WORD_AT(i));
	for (int i = 0; i < STEPS; i++)
		(i % 6 == 2 ? emit_choice : emit_plain)(&emitter);
	for (int i = 0; i < REGISTERS; i++)
		ebpf_store(&emitter, 8, BPF_REG_10, WORD_AT(i), i);
	ebpf_load(&emitter, 8, BPF_REG_1, BPF_REG_10, ADDRESS_AT);
	for (int i = 0; i < WORDS; i++) {
		ebpf_load(&emitter, 8, BPF_REG_0, BPF_REG_10, WORD_AT(i));
		ebpf_store(&emitter, 8, BPF_REG_1, 8 * i, BPF_REG_0);
	}
	ebpf_set(&emitter, BPF_REG_0, 0);
	ebpf_exit(&emitter);
	program = ebpf_finish(&emitter, &err);
	assert_non_null(program);
	return program;
}

typedef void engine(const void *prepared, struct state *state);

static void compare_with_interpreter(const struct ebpf_program *program, unsigned seed, engine *run,
				     const void *prepared)
{
	for (int round = 0; round < 16; round++) {
		struct state ours, theirs;

		for (int i = 0; i < WORDS; i++)
			ours.words[i] = random_integer();
		theirs = ours;
		ebpf_interpret(program, &ours, NULL, NULL);
		run(prepared, &theirs);
		for (int i = 0; i < WORDS; i++) {
			if (ours.words[i] != theirs.words[i])
				fail_msg("seed %u, word %d: the interpreter gives %#jx, not %#jx",
					 seed, i, (uintmax_t)ours.words[i],
					 (uintmax_t)theirs.words[i]);
		}
	}
}

static void run_native(const void *runner, struct state *state)
{
	assert_non_null(((const struct ebpf_runner *)runner)->native);
	ebpf_run(runner, state, NULL, NULL);
}

TEST(jit_agrees_with_the_interpreter)
{
	if (!EBPF_HAS_JIT)
		skip();
	for (unsigned seed = 0; seed < 10000; seed++) {
		struct ebpf_program *program;
		struct ebpf_runner runner;

		random_state = seed;
		use_recent = true;
		program = random_program();
		ebpf_runner_init(&runner, program);
		compare_with_interpreter(program, seed, run_native, &runner);
		ebpf_runner_release(&runner);
		free(program);
	}
}

/* This type of program attaches to nothing, and may write to its context. */
static int kernel_load(const struct bpf_insn *code, uint32_t count)
{
	union bpf_attr attributes;

	memset(&attributes, 0, sizeof(attributes));
	attributes.prog_type = BPF_PROG_TYPE_SYSCALL;
	attributes.prog_flags = BPF_F_SLEEPABLE;
	attributes.insns = (uintptr_t)code;
	attributes.insn_cnt = count;
	attributes.license = (uintptr_t) "MIT";
	return syscall(SYS_bpf, BPF_PROG_LOAD, &attributes, sizeof(attributes));
}

static bool kernel_takes(struct bpf_insn insn)
{
	const struct bpf_insn code[] = { { BPF_ALU64 | BPF_MOV }, insn, { BPF_JMP | BPF_EXIT } };
	int fd = kernel_load(code, ARRAY_SIZE(code));

	return fd >= 0 && !close(fd);
}

static void run_in_kernel(const void *fd, struct state *state)
{
	union bpf_attr attributes;

	memset(&attributes, 0, sizeof(attributes));
	attributes.test.prog_fd = *(const int *)fd;
	attributes.test.ctx_in = (uintptr_t)state;
	attributes.test.ctx_size_in = sizeof(*state);
	assert_return_code(syscall(SYS_bpf, BPF_PROG_TEST_RUN, &attributes, sizeof(attributes)),
			   errno);
}

TEST(kernel_agrees_with_the_interpreter)
{
	if (!kernel_takes((struct bpf_insn){ BPF_ALU64 | BPF_MOV })) {
		print_message("The kernel does not load eBPF for this user: %s\n", strerror(errno));
		skip();
	}
	use_recent = kernel_takes((struct bpf_insn){ BPF_ALU64 | BPF_MOV | BPF_X, .off = 8 });
	for (unsigned seed = 0; seed < 1000; seed++) {
		struct ebpf_program *program;
		int fd;

		random_state = seed;
		program = random_program();
		fd = kernel_load(program->code, program->count);
		if (fd < 0)
			fail_msg("seed %u: the verifier refuses: %s", seed, strerror(errno));
		compare_with_interpreter(program, seed, run_in_kernel, &fd);
		close(fd);
		free(program);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(jit_agrees_with_the_interpreter),
		cmocka_unit_test(kernel_agrees_with_the_interpreter),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
