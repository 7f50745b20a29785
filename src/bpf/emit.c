#include "bpf/emit.h"

#include <stdlib.h>
#include <string.h>

/* A long conditional jump is three instructions; see write_long_jump(). */
#define LONG_JUMP_LENGTH 3

/* An instruction whose place in the program is not known yet. */
struct step {
	struct bpf_insn insn;
	uint32_t target; /* a label, if this is a jump */
	uint32_t at;
	bool is_jump, is_long;
};

struct label {
	uint32_t step;
	bool is_placed, is_reached;
};

static struct step *steps(const struct ebpf_emitter *emitter)
{
	return (struct step *)emitter->steps.data;
}

static uint32_t step_count(const struct ebpf_emitter *emitter)
{
	return emitter->steps.size / sizeof(struct step);
}

static void fail(struct ebpf_emitter *emitter, const char *cause)
{
	if (!emitter->failure)
		emitter->failure = cause;
}

/* NULL if there was no memory for it. */
static struct label *find_label(const struct ebpf_emitter *emitter, uint32_t id)
{
	if (id >= emitter->labels.size / sizeof(struct label))
		return NULL;
	return (struct label *)emitter->labels.data + id;
}

struct ebpf_label ebpf_label_create(struct ebpf_emitter *emitter)
{
	struct ebpf_label label = { emitter->labels.size / sizeof(struct label) };

	buffer_append(&emitter->labels, &(struct label){ 0 }, sizeof(struct label));
	return label;
}

void ebpf_label_place(struct ebpf_emitter *emitter, struct ebpf_label label)
{
	struct label *state = find_label(emitter, label.id);

	if (!state || state->is_placed) {
		fail(emitter, "a label is unknown or placed twice");
		return;
	}
	state->step = step_count(emitter);
	state->is_placed = true;
	state->is_reached |= !emitter->unreachable;
	emitter->unreachable = !state->is_reached;
}

static void add_step(struct ebpf_emitter *emitter, struct step step)
{
	if (emitter->unreachable)
		return;
	if (step.insn.dst_reg >= MAX_BPF_REG || step.insn.src_reg >= MAX_BPF_REG)
		fail(emitter, "an instruction names an unknown register");
	buffer_append(&emitter->steps, &step, sizeof(step));
	emitter->unreachable = step.insn.code == (BPF_JMP | BPF_EXIT) ||
			       (step.is_jump && BPF_OP(step.insn.code) == BPF_JA);
}

void ebpf_emit(struct ebpf_emitter *emitter, struct bpf_insn insn)
{
	add_step(emitter, (struct step){ .insn = insn });
}

void ebpf_emit_jump(struct ebpf_emitter *emitter, struct bpf_insn insn, struct ebpf_label target)
{
	struct label *state = find_label(emitter, target.id);

	if (emitter->unreachable)
		return;
	if (!state || (state->is_placed && !state->is_reached)) {
		fail(emitter, "a jump goes to an unknown label or to dropped code");
		return;
	}
	state->is_reached = true;
	add_step(emitter, (struct step){ .insn = insn, .target = target.id, .is_jump = true });
}

static struct bpf_insn make(int code, int dst, int src, int16_t offset, int32_t imm)
{
	return (struct bpf_insn){ code, dst, src, offset, imm };
}

void ebpf_alu(struct ebpf_emitter *emitter, int op, int dst, int src)
{
	ebpf_emit(emitter, make(BPF_ALU64 | op | BPF_X, dst, src, 0, 0));
}

void ebpf_alu_imm(struct ebpf_emitter *emitter, int op, int dst, int32_t imm)
{
	ebpf_emit(emitter, make(BPF_ALU64 | op | BPF_K, dst, 0, 0, imm));
}

void ebpf_set_wide(struct ebpf_emitter *emitter, int dst, int source, uint64_t value)
{
	ebpf_emit(emitter, make(EBPF_LOAD_WIDE, dst, source, 0, (int32_t)value));
	ebpf_emit(emitter, make(0, 0, 0, 0, (int32_t)(value >> 32)));
}

void ebpf_set(struct ebpf_emitter *emitter, int dst, uint64_t value)
{
	if ((int64_t)value == (int32_t)value)
		ebpf_alu_imm(emitter, BPF_MOV, dst, (int32_t)value);
	else
		ebpf_set_wide(emitter, dst, 0, value);
}

void ebpf_set_data(struct ebpf_emitter *emitter, int dst, struct bytes data)
{
	if (emitter->unreachable)
		return;
	ebpf_set_wide(emitter, dst, BPF_PSEUDO_MAP_IDX_VALUE, (uint64_t)emitter->data.size << 32);
	buffer_append(&emitter->data, data.data, data.size);
}

void ebpf_big_endian(struct ebpf_emitter *emitter, int dst, unsigned size)
{
	if (size == 1)
		ebpf_alu_imm(emitter, BPF_AND, dst, 0xff);
	else
		ebpf_emit(emitter, make(BPF_ALU | BPF_END | BPF_TO_BE, dst, 0, 0, size * 8));
}

void ebpf_extend_sign(struct ebpf_emitter *emitter, int dst, unsigned size)
{
	if (size == 8)
		return;
	ebpf_alu_imm(emitter, BPF_LSH, dst, 64 - size * 8);
	ebpf_alu_imm(emitter, BPF_ARSH, dst, 64 - size * 8);
}

void ebpf_extend_zero(struct ebpf_emitter *emitter, int dst, unsigned size)
{
	if (size == 4)
		ebpf_emit(emitter, make(BPF_ALU | BPF_MOV | BPF_X, dst, dst, 0, 0));
	else if (size < 4)
		ebpf_alu_imm(emitter, BPF_AND, dst, (1 << size * 8) - 1);
}

static int size_code(struct ebpf_emitter *emitter, unsigned size)
{
	static const uint8_t codes[] = { BPF_B, BPF_H, BPF_W, BPF_DW };

	for (unsigned i = 0; i < ARRAY_SIZE(codes); i++) {
		if (size == 1U << i)
			return codes[i];
	}
	fail(emitter, "a memory access is not of 1, 2, 4 or 8 bytes");
	return 0;
}

void ebpf_load(struct ebpf_emitter *emitter, unsigned size, int dst, int base, int16_t offset)
{
	ebpf_emit(emitter,
		  make(BPF_LDX | BPF_MEM | size_code(emitter, size), dst, base, offset, 0));
}

void ebpf_load_signed(struct ebpf_emitter *emitter, unsigned size, int dst, int base,
		      int16_t offset)
{
	int mode = size == 8 ? BPF_MEM : EBPF_MEMSX;

	ebpf_emit(emitter, make(BPF_LDX | mode | size_code(emitter, size), dst, base, offset, 0));
}

void ebpf_store(struct ebpf_emitter *emitter, unsigned size, int base, int16_t offset, int src)
{
	ebpf_emit(emitter,
		  make(BPF_STX | BPF_MEM | size_code(emitter, size), base, src, offset, 0));
}

void ebpf_store_imm(struct ebpf_emitter *emitter, unsigned size, int base, int16_t offset,
		    int32_t imm)
{
	ebpf_emit(emitter, make(BPF_ST | BPF_MEM | size_code(emitter, size), base, 0, offset, imm));
}

void ebpf_atomic(struct ebpf_emitter *emitter, int op, unsigned size, int base, int16_t offset,
		 int src)
{
	ebpf_emit(emitter,
		  make(BPF_STX | BPF_ATOMIC | size_code(emitter, size), base, src, offset, op));
}

void ebpf_goto(struct ebpf_emitter *emitter, struct ebpf_label target)
{
	ebpf_emit_jump(emitter, make(BPF_JMP | BPF_JA, 0, 0, 0, 0), target);
}

void ebpf_jump(struct ebpf_emitter *emitter, int op, int left, int right, struct ebpf_label target)
{
	ebpf_emit_jump(emitter, make(BPF_JMP | op | BPF_X, left, right, 0, 0), target);
}

void ebpf_jump_imm(struct ebpf_emitter *emitter, int op, int left, int32_t right,
		   struct ebpf_label target)
{
	ebpf_emit_jump(emitter, make(BPF_JMP | op | BPF_K, left, 0, 0, right), target);
}

void ebpf_call(struct ebpf_emitter *emitter, int32_t helper)
{
	ebpf_emit(emitter, make(BPF_JMP | BPF_CALL, 0, 0, 0, helper));
}

void ebpf_exit(struct ebpf_emitter *emitter)
{
	ebpf_emit(emitter, make(BPF_JMP | BPF_EXIT, 0, 0, 0, 0));
}

/* Gives each step its place, and returns the number of instructions. */
static uint32_t lay_out(struct ebpf_emitter *emitter)
{
	uint32_t count = step_count(emitter), at = 0;

	for (uint32_t i = 0; i < count; i++) {
		struct step *step = &steps(emitter)[i];

		if (step->is_jump) {
			const struct label *target = find_label(emitter, step->target);
			/* At worst, every step on the way is a long jump. */
			int64_t reach = (llabs((int64_t)target->step - i) + 1) * LONG_JUMP_LENGTH;

			if (!target->is_placed)
				fail(emitter, "a label is never placed");
			step->is_long = count > INT16_MAX && reach > INT16_MAX;
		}
		step->at = at;
		at += step->is_long && BPF_OP(step->insn.code) != BPF_JA ? LONG_JUMP_LENGTH : 1;
	}
	return at;
}

/* Only an unconditional jump has 32 bits for its distance. */
static void write_long_jump(struct bpf_insn *out, struct bpf_insn insn, int32_t distance)
{
	if (BPF_OP(insn.code) != BPF_JA) {
		insn.off = 1;
		*out++ = insn;
		*out++ = make(BPF_JMP | BPF_JA, 0, 0, 1, 0);
		distance -= LONG_JUMP_LENGTH - 1;
	}
	*out = make(BPF_JMP32 | BPF_JA, 0, 0, 0, distance);
}

static void write_step(const struct ebpf_emitter *emitter, const struct step *step,
		       struct bpf_insn *out)
{
	int32_t distance;

	*out = step->insn;
	if (!step->is_jump)
		return;
	distance = steps(emitter)[find_label(emitter, step->target)->step].at - step->at - 1;
	if (step->is_long)
		write_long_jump(out, step->insn, distance);
	else
		out->off = distance;
}

static struct ebpf_program *assemble(struct ebpf_emitter *emitter, struct error *err)
{
	struct ebpf_program header = { .data_size = emitter->data.size }, *program;

	if (buffer_check(&emitter->steps, err) || buffer_check(&emitter->labels, err) ||
	    buffer_check(&emitter->data, err))
		return NULL;
	header.count = lay_out(emitter);
	if (!emitter->unreachable)
		fail(emitter, "the program runs past its end");
	if (emitter->failure) {
		error_format(err, EINVAL, "internal error in generated eBPF: %s", emitter->failure);
		return NULL;
	}
	program = malloc(ebpf_program_size(&header));
	if (!program) {
		(void)error_no_memory(err);
		return NULL;
	}
	*program = header;
	for (uint32_t i = 0; i < step_count(emitter); i++)
		write_step(emitter, &steps(emitter)[i], &program->code[steps(emitter)[i].at]);
	if (header.data_size)
		memcpy(program->code + header.count, emitter->data.data, header.data_size);
	return program;
}

struct ebpf_program *ebpf_finish(struct ebpf_emitter *emitter, struct error *err)
{
	struct ebpf_program *program = assemble(emitter, err);

	ebpf_discard(emitter);
	return program;
}

void ebpf_discard(struct ebpf_emitter *emitter)
{
	buffer_release(&emitter->steps);
	buffer_release(&emitter->labels);
	buffer_release(&emitter->data);
	*emitter = (struct ebpf_emitter){ 0 };
}
