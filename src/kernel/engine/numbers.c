/*
 * Compares integers and floats exactly, with integer instructions alone. Each number becomes a
 * pair that sorts as it does: a signed rank, from its sign and exponent, then its mantissa.
 */
#include "kernel/engine/firing.h"

#define RANK_OF_ONE 2048 /* for a mantissa whose lowest bit is worth 1 */
#define RANK_OF_INFINITY 8192

#define SIGN R3 /* all ones if the number is negative, else 0 */

static void split_integer(struct ebpf_emitter *out, int rank, int mantissa)
{
	ebpf_alu(out, BPF_MOV, SIGN, mantissa);
	ebpf_alu_imm(out, BPF_ARSH, SIGN, 63);
	ebpf_alu(out, BPF_XOR, mantissa, SIGN);
	ebpf_alu(out, BPF_SUB, mantissa, SIGN);
	ebpf_set(out, rank, RANK_OF_ONE);
}

static void split_float(struct ebpf_emitter *out, int rank, int mantissa, bool is_double,
			struct ebpf_label unordered)
{
	const int fraction_bits = is_double ? 52 : 23, exponent_bits = is_double ? 11 : 8;
	const int highest = (1 << exponent_bits) - 1, bias = highest / 2 + fraction_bits;
	struct ebpf_label is_finite = ebpf_label_create(out), is_tiny = ebpf_label_create(out);

	ebpf_alu(out, BPF_MOV, SIGN, mantissa);
	ebpf_alu_imm(out, BPF_LSH, SIGN, 63 - fraction_bits - exponent_bits);
	ebpf_alu_imm(out, BPF_ARSH, SIGN, 63);
	ebpf_alu(out, BPF_MOV, rank, mantissa);
	ebpf_alu_imm(out, BPF_RSH, rank, fraction_bits);
	ebpf_alu_imm(out, BPF_AND, rank, highest);
	ebpf_set(out, R0, (1ULL << fraction_bits) - 1);
	ebpf_alu(out, BPF_AND, mantissa, R0);

	ebpf_jump_imm(out, BPF_JEQ, rank, 0, is_tiny);
	ebpf_jump_imm(out, BPF_JNE, rank, highest, is_finite);
	ebpf_jump_imm(out, BPF_JNE, mantissa, 0, unordered);
	ebpf_set(out, rank, RANK_OF_INFINITY + bias - fraction_bits);
	ebpf_label_place(out, is_finite);
	emit_sum(out, R0, R0, 1);
	ebpf_alu(out, BPF_OR, mantissa, R0);
	emit_sum(out, rank, rank, -1);
	ebpf_label_place(out, is_tiny);
	emit_sum(out, rank, rank, RANK_OF_ONE + 1 - bias);
}

/* Shifts the mantissa until its top bit is set. Branches would give the verifier 64 ways. */
static void normalize(struct ebpf_emitter *out, int rank, int mantissa)
{
	for (int shift = 32; shift; shift /= 2) {
		ebpf_alu(out, BPF_MOV, R0, mantissa);
		ebpf_alu_imm(out, BPF_RSH, R0, 64 - shift);
		emit_sum(out, R0, R0, -1);
		ebpf_alu_imm(out, BPF_RSH, R0, 63);
		ebpf_alu_imm(out, BPF_MUL, R0, shift);
		ebpf_alu(out, BPF_LSH, mantissa, R0);
		ebpf_alu(out, BPF_SUB, rank, R0);
	}
}

static void make_pair(struct ebpf_emitter *out, enum ebpf_number kind, int rank, int mantissa,
		      struct ebpf_label unordered)
{
	if (kind == EBPF_INT64)
		split_integer(out, rank, mantissa);
	else
		split_float(out, rank, mantissa, kind == EBPF_FLOAT64, unordered);
	normalize(out, rank, mantissa);
	/* Zero has no rank and no sign. */
	ebpf_alu(out, BPF_MOV, R0, mantissa);
	ebpf_alu_imm(out, BPF_ARSH, R0, 63);
	ebpf_alu(out, BPF_AND, rank, R0);
	ebpf_alu(out, BPF_AND, SIGN, R0);
	ebpf_alu(out, BPF_XOR, rank, SIGN);
	ebpf_alu(out, BPF_XOR, mantissa, SIGN);
}

static void compare(struct builder *builder, const void *subject)
{
	const enum ebpf_number *kinds = subject;
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label unordered = ebpf_label_create(out), less = ebpf_label_create(out),
			  greater = ebpf_label_create(out);

	make_pair(out, kinds[0], R6, R1, unordered);
	make_pair(out, kinds[1], R7, R2, unordered);
	ebpf_jump(out, BPF_JSLT, R6, R7, less);
	ebpf_jump(out, BPF_JSGT, R6, R7, greater);
	ebpf_jump(out, BPF_JLT, R1, R2, less);
	ebpf_jump(out, BPF_JGT, R1, R2, greater);
	emit_return(out, EBPF_EQUAL);
	ebpf_label_place(out, less);
	emit_return(out, EBPF_LESS);
	ebpf_label_place(out, greater);
	emit_return(out, EBPF_GREATER);
	ebpf_label_place(out, unordered);
	emit_return(out, EBPF_UNORDERED);
}

#define PAIRS(left)                                           \
	{                                                     \
		{ left, EBPF_INT64 }, { left, EBPF_FLOAT32 }, \
		{                                             \
			left, EBPF_FLOAT64                    \
		}                                             \
	}

void emit_number_comparison(struct builder *builder, enum ebpf_number left, enum ebpf_number right)
{
	static const enum ebpf_number pairs[3][3][2] = { PAIRS(EBPF_INT64), PAIRS(EBPF_FLOAT32),
							 PAIRS(EBPF_FLOAT64) };

	ebpf_alu(&builder->emitter, BPF_MOV, R2, R3);
	emit_call(builder, (struct routine){ compare, pairs[left][right], 2 });
}
