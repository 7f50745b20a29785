/*
 * One pass, one instruction at a time. R0 to R5 sit where the System V convention has the result
 * and the arguments, so entry and helper calls move nothing; a program saves only the registers
 * that it names, and has a frame only if it names R10. R9 to R11 of x86 are scratch.
 */
#include "bpf/jit.h"

#include <stdlib.h>

#include "bpf/x86.h"

#define HELPER_TABLE R12

static const uint8_t native[MAX_BPF_REG] = { RAX, RDI, RSI, RDX, RCX, R8, RBX, R13, R14, R15, RBP };
static const uint8_t preserved[] = { RBX, RBP, R12, R13, R14, R15 };

/* Where an instruction went, and the position after the distance that it holds, or 0. */
struct placement {
	size_t start, link;
};

struct jit {
	struct buffer *out;
	const struct bpf_insn *insn;
	int dst, src;
	unsigned size; /* of the operands of an arithmetic instruction or a jump */
	unsigned used; /* x86 registers, as bits */
	int32_t frame_size;
};

/* These are indexed by BPF_OP() >> 4. */
static const uint8_t arithmetic_opcodes[16] = {
	[BPF_ADD >> 4] = X86_ADD, [BPF_SUB >> 4] = X86_SUB, [BPF_OR >> 4] = X86_OR,
	[BPF_AND >> 4] = X86_AND, [BPF_XOR >> 4] = X86_XOR,
};
static const uint8_t shift_extensions[16] = {
	[BPF_LSH >> 4] = X86_SHL,
	[BPF_RSH >> 4] = X86_SHR,
	[BPF_ARSH >> 4] = X86_SAR,
};
static const uint8_t conditions[16] = {
	[BPF_JA >> 4] = X86_ALWAYS,	[BPF_JEQ >> 4] = X86_EQUAL,
	[BPF_JNE >> 4] = X86_NOT_EQUAL, [BPF_JSET >> 4] = X86_NOT_EQUAL,
	[BPF_JGT >> 4] = X86_ABOVE,	[BPF_JGE >> 4] = X86_ABOVE_OR_EQUAL,
	[BPF_JLT >> 4] = X86_BELOW,	[BPF_JLE >> 4] = X86_BELOW_OR_EQUAL,
	[BPF_JSGT >> 4] = X86_GREATER,	[BPF_JSGE >> 4] = X86_GREATER_OR_EQUAL,
	[BPF_JSLT >> 4] = X86_LESS,	[BPF_JSLE >> 4] = X86_LESS_OR_EQUAL,
};

/* These are indexed by the size of the source. */
static const uint16_t zero_extensions[] = {
	[1] = X86_MOVZX8, X86_MOVZX16, [4] = X86_LOAD, [8] = X86_LOAD
};
static const uint16_t sign_extensions[] = {
	[1] = X86_MOVSX8, X86_MOVSX16, [4] = X86_MOVSX32, [8] = X86_LOAD
};

static bool uses(const struct jit *jit, int reg)
{
	return jit->used & 1U << reg;
}

static bool has_source(const struct jit *jit)
{
	return BPF_SRC(jit->insn->code) == BPF_X;
}

/* Finds what the program needs saved; false if it holds something that cannot be translated. */
static bool survey(struct jit *jit, const struct ebpf_program *program)
{
	for (uint32_t i = 0; i < program->count; i++) {
		const struct bpf_insn *insn = &program->code[i];

		if (insn->code == (BPF_JMP | BPF_CALL)) {
			if (insn->src_reg)
				return false;
			jit->used |= 1U << HELPER_TABLE;
		}
		jit->used |= 1U << native[insn->dst_reg];
		if (BPF_CLASS(insn->code) != BPF_LD)
			jit->used |= 1U << native[insn->src_reg];
		else if (insn->code != EBPF_LOAD_WIDE)
			return false;
		else
			i++;
	}
	return true;
}

static void enter(struct jit *jit)
{
	unsigned words = 1; /* the return address */

	x86_entry(jit->out);
	for (size_t i = 0; i < ARRAY_SIZE(preserved); i++) {
		if (uses(jit, preserved[i])) {
			x86_short(jit->out, 4, X86_PUSH, preserved[i]);
			words++;
		}
	}
	if (uses(jit, RBP)) {
		x86_move(jit->out, 8, RBP, RSP);
		jit->frame_size = EBPF_STACK_SIZE;
	}
	if (uses(jit, HELPER_TABLE)) {
		x86_move(jit->out, 8, HELPER_TABLE, RDX);
		jit->frame_size += words % 2 * 8; /* a call needs the stack aligned on 16 */
	}
	if (jit->frame_size)
		x86_arithmetic_imm(jit->out, 8, X86_SUB, RSP, jit->frame_size);
}

static void leave(const struct jit *jit)
{
	if (jit->frame_size)
		x86_arithmetic_imm(jit->out, 8, X86_ADD, RSP, jit->frame_size);
	for (size_t i = ARRAY_SIZE(preserved); i--;) {
		if (uses(jit, preserved[i]))
			x86_short(jit->out, 4, X86_POP, preserved[i]);
	}
	x86_short(jit->out, 4, X86_RET, 0);
}

/* Puts the second operand in a register. */
static void move_operand(const struct jit *jit, int dst)
{
	int32_t imm = jit->insn->imm;

	if (has_source(jit))
		x86_move(jit->out, jit->size, dst, jit->src);
	else
		x86_set(jit->out, dst, jit->size == 8 ? (uint64_t)imm : (uint32_t)imm);
}

static void apply(const struct jit *jit, enum x86_opcode opcode)
{
	if (has_source(jit))
		x86_registers(jit->out, jit->size, opcode, jit->src, jit->dst);
	else
		x86_arithmetic_imm(jit->out, jit->size, opcode, jit->dst, jit->insn->imm);
}

static void move(const struct jit *jit)
{
	if (!jit->insn->off) {
		move_operand(jit, jit->dst);
		return;
	}
	x86_registers(jit->out, 8, sign_extensions[jit->insn->off / 8], jit->dst, jit->src);
	if (jit->size == 4)
		x86_move(jit->out, 4, jit->dst, jit->dst);
}

static void multiply(const struct jit *jit)
{
	if (has_source(jit)) {
		x86_registers(jit->out, jit->size, X86_IMUL, jit->dst, jit->src);
		return;
	}
	x86_registers(jit->out, jit->size, X86_IMUL_IMM, jit->dst, jit->dst);
	x86_immediate(jit->out, jit->insn->imm, 4);
}

/* Divides RAX by R11 into RAX, going round the two divisors on which the processor can trap. */
static void divide_scratch(struct buffer *out, unsigned size, bool is_signed, bool remainder)
{
	size_t by_zero, by_minus_one = 0, done;

	x86_registers(out, size, X86_TEST, R11, R11);
	by_zero = x86_jump(out, X86_EQUAL);
	if (is_signed) {
		x86_arithmetic_imm(out, size, X86_CMP, R11, -1);
		by_minus_one = x86_jump(out, X86_EQUAL);
		x86_short(out, size, X86_CDQ, 0);
	} else {
		x86_set(out, RDX, 0);
	}
	x86_registers(out, size, X86_GROUP_UNARY, is_signed ? X86_IDIV : X86_DIV, R11);
	if (remainder)
		x86_move(out, size, RAX, RDX);
	done = x86_jump(out, X86_ALWAYS);

	/* For d of 0 or -1, x / d is x * d and x % d is x * (d + 1). */
	x86_link(out, by_zero, out->size);
	if (is_signed)
		x86_link(out, by_minus_one, out->size);
	if (remainder)
		x86_arithmetic_imm(out, size, X86_ADD, R11, 1);
	x86_registers(out, size, X86_IMUL, RAX, R11);
	x86_link(out, done, out->size);
}

static void divide(const struct jit *jit)
{
	move_operand(jit, R11);
	x86_move(jit->out, 8, R9, RAX);
	x86_move(jit->out, 8, R10, RDX);
	x86_move(jit->out, 8, RAX, jit->dst);
	divide_scratch(jit->out, jit->size, jit->insn->off, BPF_OP(jit->insn->code) == BPF_MOD);
	x86_move(jit->out, 8, R11, RAX);
	x86_move(jit->out, 8, RAX, R9);
	x86_move(jit->out, 8, RDX, R10);
	x86_move(jit->out, jit->size, jit->dst, R11);
}

static void shift_by(const struct jit *jit, unsigned size, int extension, int count)
{
	x86_registers(jit->out, size, X86_GROUP_SHIFT_IMM, extension, jit->dst);
	x86_immediate(jit->out, count, 1);
}

static void shift(const struct jit *jit)
{
	int extension = shift_extensions[BPF_OP(jit->insn->code) >> 4];

	if (!has_source(jit)) {
		shift_by(jit, jit->size, extension, jit->insn->imm);
		return;
	}
	/* The count must be in RCX, which is also R4 and may be either operand. */
	x86_move(jit->out, 8, R11, jit->dst);
	x86_move(jit->out, 8, R10, RCX);
	x86_move(jit->out, 8, RCX, jit->src);
	x86_registers(jit->out, jit->size, X86_GROUP_SHIFT_CL, extension, R11);
	x86_move(jit->out, 8, RCX, R10);
	x86_move(jit->out, jit->size, jit->dst, R11);
}

static void change_byte_order(const struct jit *jit)
{
	unsigned size = jit->insn->imm / 8, whole = MAX(size, 4);

	if (!ebpf_swaps_bytes(jit->insn)) {
		x86_registers(jit->out, whole, zero_extensions[size], jit->dst, jit->dst);
		return;
	}
	x86_short(jit->out, whole, X86_BSWAP, jit->dst);
	if (size == 2)
		shift_by(jit, 4, X86_SHR, 16);
}

static void combine(const struct jit *jit)
{
	apply(jit, arithmetic_opcodes[BPF_OP(jit->insn->code) >> 4]);
}

static void negate(const struct jit *jit)
{
	x86_registers(jit->out, jit->size, X86_GROUP_UNARY, X86_NEG, jit->dst);
}

static void (*const arithmetic[16])(const struct jit *) = {
	[BPF_ADD >> 4] = combine,  [BPF_SUB >> 4] = combine,
	[BPF_OR >> 4] = combine,   [BPF_AND >> 4] = combine,
	[BPF_XOR >> 4] = combine,  [BPF_NEG >> 4] = negate,
	[BPF_MUL >> 4] = multiply, [BPF_DIV >> 4] = divide,
	[BPF_MOD >> 4] = divide,   [BPF_LSH >> 4] = shift,
	[BPF_RSH >> 4] = shift,	   [BPF_ARSH >> 4] = shift,
	[BPF_MOV >> 4] = move,	   [BPF_END >> 4] = change_byte_order,
};

static size_t jump(const struct jit *jit)
{
	int op = BPF_OP(jit->insn->code);

	if (op == BPF_EXIT) {
		leave(jit);
		return 0;
	}
	if (op == BPF_CALL) {
		x86_memory(jit->out, 4, X86_GROUP_CALL, X86_CALL, HELPER_TABLE, jit->insn->imm * 8);
		return 0;
	}
	if (op == BPF_JSET && has_source(jit)) {
		x86_registers(jit->out, jit->size, X86_TEST, jit->src, jit->dst);
	} else if (op == BPF_JSET) {
		x86_registers(jit->out, jit->size, X86_GROUP_UNARY, X86_TEST_IMM, jit->dst);
		x86_immediate(jit->out, jit->insn->imm, 4);
	} else if (op != BPF_JA) {
		apply(jit, X86_CMP);
	}
	return x86_jump(jit->out, conditions[op >> 4]);
}

static void load(const struct jit *jit)
{
	unsigned size = ebpf_access_size(jit->insn);
	int16_t offset = jit->insn->off;

	if (BPF_MODE(jit->insn->code) == EBPF_MEMSX)
		x86_memory(jit->out, 8, sign_extensions[size], jit->dst, jit->src, offset);
	else
		x86_memory(jit->out, MAX(size, 4), zero_extensions[size], jit->dst, jit->src,
			   offset);
}

/* x86 has no AND, OR or XOR that gives the old value: compare and swap until it holds. */
static void fetch_in_loop(const struct jit *jit, unsigned size, enum x86_opcode opcode)
{
	size_t again;

	x86_memory(jit->out, 8, X86_LEA, R10, jit->dst, jit->insn->off);
	x86_move(jit->out, 8, R9, jit->src);
	x86_short(jit->out, 4, X86_PUSH, RAX);
	x86_memory(jit->out, size, X86_LOAD, RAX, R10, 0);
	again = jit->out->size;
	x86_move(jit->out, 8, R11, RAX);
	x86_registers(jit->out, size, opcode, R9, R11);
	x86_memory(jit->out, size | X86_LOCKED, X86_CMPXCHG, R11, R10, 0);
	x86_link(jit->out, x86_jump(jit->out, X86_NOT_EQUAL), again);
	x86_move(jit->out, 8, R11, RAX);
	x86_short(jit->out, 4, X86_POP, RAX);
	x86_move(jit->out, size, jit->src, R11);
}

static void atomic(const struct jit *jit, unsigned size)
{
	int op = jit->insn->imm;
	enum x86_opcode opcode = arithmetic_opcodes[BPF_OP(op) >> 4];

	if (op == BPF_XCHG) {
		opcode = X86_XCHG;
	} else if (op == BPF_CMPXCHG) {
		opcode = X86_CMPXCHG;
	} else if (op == (BPF_ADD | BPF_FETCH)) {
		opcode = X86_XADD;
	} else if (op & BPF_FETCH) {
		fetch_in_loop(jit, size, opcode);
		return;
	}
	x86_memory(jit->out, size | X86_LOCKED, opcode, jit->src, jit->dst, jit->insn->off);
	/* A swap that succeeds leaves the top half of RAX as it was. */
	if (op == BPF_CMPXCHG && size == 4)
		x86_move(jit->out, 4, RAX, RAX);
}

static void store(const struct jit *jit)
{
	const struct bpf_insn *insn = jit->insn;
	unsigned size = ebpf_access_size(insn);

	if (BPF_MODE(insn->code) == BPF_ATOMIC) {
		atomic(jit, size);
	} else if (BPF_CLASS(insn->code) == BPF_STX) {
		x86_memory(jit->out, size, size == 1 ? X86_STORE8 : X86_MOV, jit->src, jit->dst,
			   insn->off);
	} else {
		x86_memory(jit->out, size, size == 1 ? X86_STORE8_IMM : X86_STORE_IMM, 0, jit->dst,
			   insn->off);
		x86_immediate(jit->out, insn->imm, MIN(size, 4));
	}
}

/* Returns the position to link, or 0. */
static size_t translate(struct jit *jit, const struct bpf_insn *insn)
{
	int class = BPF_CLASS(insn->code);

	jit->insn = insn;
	jit->dst = native[insn->dst_reg];
	jit->src = native[insn->src_reg];
	jit->size = class == BPF_ALU || class == BPF_JMP32 ? 4 : 8;
	switch (class) {
	case BPF_JMP:
	case BPF_JMP32:
		return jump(jit);
	case BPF_ALU:
	case BPF_ALU64:
		arithmetic[BPF_OP(insn->code) >> 4](jit);
		return 0;
	case BPF_LD:
		if (insn->src_reg)
			return x86_address(jit->out, jit->dst);
		x86_set(jit->out, jit->dst, ebpf_wide_immediate(insn));
		return 0;
	case BPF_LDX:
		load(jit);
		return 0;
	default:
		store(jit);
		return 0;
	}
}

/* Fills in the distances, once the constants are known to come next. */
static void link_all(const struct ebpf_program *program, const struct placement *placements,
		     struct buffer *out)
{
	for (int64_t i = 0; i < program->count; i++) {
		const struct bpf_insn *insn = &program->code[i];

		if (!placements[i].link)
			continue;
		x86_link(out, placements[i].link,
			 BPF_CLASS(insn->code) == BPF_LD
				 ? out->size + insn[1].imm
				 : placements[i + 1 + ebpf_jump_distance(insn)].start);
	}
}

int ebpf_jit(const struct ebpf_program *program, struct buffer *out, struct error *err)
{
	struct jit jit = { .out = out };
	struct placement *placements;

	if (!survey(&jit, program))
		return error_set(err, ENOTSUP,
				 "only the kernel runs eBPF functions and packet loads");
	placements = calloc(program->count, sizeof(*placements));
	if (!placements)
		return error_no_memory(err);
	enter(&jit);
	for (uint32_t i = 0; i < program->count; i++) {
		placements[i].start = out->size;
		placements[i].link = translate(&jit, &program->code[i]);
		i += BPF_CLASS(program->code[i].code) == BPF_LD;
	}
	link_all(program, placements, out);
	free(placements);
	buffer_append(out, ebpf_program_data(program), program->data_size);
	return buffer_check(out, err);
}
