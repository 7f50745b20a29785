/*
 * A step leaves its value in R0. One that waits for another is put aside in the frame, not on the
 * stack, so that no expression is too deep, and a verifier has nothing to follow.
 */
#include "dlang/emit.h"

#include <stdlib.h>

#include "bpf/emit.h"

#define VALUE BPF_REG_0
#define OTHER BPF_REG_1
#define FAR BPF_REG_1 /* for an offset that no instruction holds */
#define MACHINE BPF_REG_6
#define FRAME BPF_REG_7
#define WORD 8

struct writer {
	struct ebpf_emitter out;
	uint32_t areas[D_AREA_COUNT];
	uint32_t top, frame_size; /* `top` is just after the values that are put aside */
	uint32_t action, offset;
};

static void emit_step(struct writer *writer, const struct d_step *step);

static void load_frame(struct writer *writer, unsigned size, int dst, uint32_t offset)
{
	if (offset <= INT16_MAX) {
		ebpf_load(&writer->out, size, dst, FRAME, (int16_t)offset);
		return;
	}
	ebpf_alu(&writer->out, BPF_MOV, dst, FRAME);
	ebpf_alu_imm(&writer->out, BPF_ADD, dst, (int32_t)offset);
	ebpf_load(&writer->out, size, dst, dst, 0);
}

static void store_frame(struct writer *writer, unsigned size, uint32_t offset)
{
	if (offset <= INT16_MAX) {
		ebpf_store(&writer->out, size, FRAME, (int16_t)offset, VALUE);
		return;
	}
	ebpf_alu(&writer->out, BPF_MOV, FAR, FRAME);
	ebpf_alu_imm(&writer->out, BPF_ADD, FAR, (int32_t)offset);
	ebpf_store(&writer->out, size, FAR, 0, VALUE);
}

static uint32_t put_aside(struct writer *writer)
{
	uint32_t offset = writer->top;

	store_frame(writer, WORD, offset);
	writer->top += WORD;
	writer->frame_size = MAX(writer->frame_size, writer->top);
	return offset;
}

static uint32_t frame_offset(const struct writer *writer, const struct d_step *address)
{
	return writer->areas[address->code] + (uint32_t)address->number;
}

/* Of a load or a store. */
static bool is_in_frame(const struct d_step *access)
{
	return access->operands[0]->operation == D_STEP_ADDRESS &&
	       access->size <= access->operands[0]->size;
}

/* Whether it can be put in any register without touching another. */
static bool is_simple(const struct d_step *step)
{
	return step->operation <= D_STEP_SPAN ||
	       (step->operation == D_STEP_LOAD && is_in_frame(step));
}

static void emit_simple(struct writer *writer, const struct d_step *step, int dst)
{
	if (step->operation == D_STEP_NUMBER) {
		ebpf_set(&writer->out, dst, step->number);
	} else if (step->operation == D_STEP_ADDRESS) {
		ebpf_set(&writer->out, dst, D_ADDRESS(D_REGION_FRAME, frame_offset(writer, step)));
	} else if (step->operation == D_STEP_SPAN) {
		ebpf_set(&writer->out, dst, D_SPAN(frame_offset(writer, step), step->size));
	} else {
		load_frame(writer, step->size, dst, frame_offset(writer, step->operands[0]));
		if (step->is_signed)
			ebpf_extend_sign(&writer->out, dst, step->size);
	}
}

static bool is_immediate(const struct d_step *step)
{
	return d_is_number(step) && (int64_t)step->number == (int32_t)step->number;
}

/* Leaves the left operand in VALUE, and the right one in OTHER unless it is an immediate. */
static void emit_pair(struct writer *writer, const struct d_step *step)
{
	const struct d_step *right = step->operands[1];

	emit_step(writer, step->operands[0]);
	if (!is_simple(right)) {
		uint32_t left = put_aside(writer);

		emit_step(writer, right);
		ebpf_alu(&writer->out, BPF_MOV, OTHER, VALUE);
		load_frame(writer, WORD, VALUE, left);
		writer->top = left;
	} else if (!is_immediate(right)) {
		emit_simple(writer, right, OTHER);
	}
}

static int opposite(int comparison)
{
	static const uint8_t pairs[][2] = { { BPF_JEQ, BPF_JNE },
					    { BPF_JLT, BPF_JGE },
					    { BPF_JGT, BPF_JLE },
					    { BPF_JSLT, BPF_JSGE },
					    { BPF_JSGT, BPF_JSLE } };
	size_t i = 0;

	while (i + 1 < ARRAY_SIZE(pairs) && pairs[i][0] != comparison && pairs[i][1] != comparison)
		i++;
	return pairs[i][pairs[i][0] == comparison];
}

/* Jumps to `target` if the truth of the step is `wanted`. */
static void emit_branch(struct writer *writer, const struct d_step *step, bool wanted,
			struct ebpf_label target)
{
	struct ebpf_emitter *out = &writer->out;

	if (d_is_number(step)) {
		if (!!step->number == wanted)
			ebpf_goto(out, target);
	} else if (step->operation == D_STEP_COMPARE) {
		int code = wanted ? step->code : opposite(step->code);

		emit_pair(writer, step);
		if (is_immediate(step->operands[1]))
			ebpf_jump_imm(out, code, VALUE, (int32_t)step->operands[1]->number, target);
		else
			ebpf_jump(out, code, VALUE, OTHER, target);
	} else if (step->operation == D_STEP_CHOOSE) {
		struct ebpf_label no = ebpf_label_create(out), end = ebpf_label_create(out);

		emit_branch(writer, step->operands[0], false, no);
		emit_branch(writer, step->operands[1], wanted, target);
		ebpf_goto(out, end);
		ebpf_label_place(out, no);
		emit_branch(writer, step->operands[2], wanted, target);
		ebpf_label_place(out, end);
	} else {
		emit_step(writer, step);
		ebpf_jump_imm(out, wanted ? BPF_JNE : BPF_JEQ, VALUE, 0, target);
	}
}

static void emit_choice(struct writer *writer, const struct d_step *condition,
			const struct d_step *yes, const struct d_step *no)
{
	struct ebpf_label otherwise = ebpf_label_create(&writer->out);
	struct ebpf_label end = ebpf_label_create(&writer->out);

	emit_branch(writer, condition, false, otherwise);
	emit_step(writer, yes);
	ebpf_goto(&writer->out, end);
	ebpf_label_place(&writer->out, otherwise);
	emit_step(writer, no);
	ebpf_label_place(&writer->out, end);
}

static bool can_fault(enum d_routine routine)
{
	return routine != D_BUILTIN && routine != D_VARIABLE_FIND && routine != D_VARIABLE_REMOVE &&
	       routine != D_SUBMIT;
}

static void emit_return(struct writer *writer, uint64_t value)
{
	ebpf_set(&writer->out, VALUE, value);
	ebpf_exit(&writer->out);
}

static void emit_fault_check(struct writer *writer)
{
	struct ebpf_label fine = ebpf_label_create(&writer->out);

	load_frame(writer, WORD, OTHER, offsetof(struct d_frame, fault));
	ebpf_jump_imm(&writer->out, BPF_JEQ, OTHER, 0, fine);
	emit_return(writer, D_PLACE(writer->action, writer->offset));
	ebpf_label_place(&writer->out, fine);
}

static void emit_call(struct writer *writer, enum d_routine routine,
		      const struct d_step *const operands[D_MAX_OPERANDS])
{
	uint32_t top = writer->top, aside[D_MAX_OPERANDS] = { 0 };
	int last = -1;

	for (int i = 0; i < D_MAX_OPERANDS && operands[i]; i++) {
		if (is_simple(operands[i]))
			continue;
		if (last >= 0)
			aside[last] = put_aside(writer);
		emit_step(writer, operands[i]);
		last = i;
	}
	/* Every argument is set, so that a verifier finds none that is not. */
	for (int i = 0; i < D_MAX_OPERANDS; i++) {
		if (i == last)
			ebpf_alu(&writer->out, BPF_MOV, BPF_REG_2 + i, VALUE);
		else if (aside[i])
			load_frame(writer, WORD, BPF_REG_2 + i, aside[i]);
		else if (operands[i])
			emit_simple(writer, operands[i], BPF_REG_2 + i);
		else
			ebpf_set(&writer->out, BPF_REG_2 + i, 0);
	}
	writer->top = top;
	ebpf_alu(&writer->out, BPF_MOV, BPF_REG_1, MACHINE);
	ebpf_call(&writer->out, routine);
	if (can_fault(routine))
		emit_fault_check(writer);
}

static void emit_access(struct writer *writer, const struct d_step *step)
{
	const struct d_step size = { D_STEP_NUMBER, .number = step->size };

	if (is_in_frame(step)) {
		emit_step(writer, step->operands[1]);
		store_frame(writer, step->size, frame_offset(writer, step->operands[0]));
		return;
	}
	emit_call(writer, step->operation == D_STEP_LOAD ? D_LOAD : D_STORE,
		  (const struct d_step *[D_MAX_OPERANDS]){ step->operands[0], &size,
							   step->operands[1] });
	if (step->is_signed)
		ebpf_extend_sign(&writer->out, VALUE, step->size);
}

static void emit_step(struct writer *writer, const struct d_step *step)
{
	static const struct d_step zero = { D_STEP_NUMBER }, one = { D_STEP_NUMBER, .number = 1 };
	struct ebpf_emitter *out = &writer->out;

	writer->offset += sizeof(struct bpf_insn);
	if (is_simple(step)) {
		emit_simple(writer, step, VALUE);
		return;
	}
	switch (step->operation) {
	case D_STEP_LOAD:
	case D_STEP_STORE:
		emit_access(writer, step);
		break;
	case D_STEP_EXTEND:
		emit_step(writer, step->operands[0]);
		(step->is_signed ? ebpf_extend_sign : ebpf_extend_zero)(out, VALUE, step->size);
		break;
	case D_STEP_SWAP:
		emit_step(writer, step->operands[0]);
		ebpf_big_endian(out, VALUE, step->size);
		break;
	case D_STEP_ALU:
		emit_pair(writer, step);
		if (is_immediate(step->operands[1]))
			ebpf_alu_imm(out, step->code, VALUE, (int32_t)step->operands[1]->number);
		else
			ebpf_alu(out, step->code, VALUE, OTHER);
		break;
	case D_STEP_COMPARE:
		emit_choice(writer, step, &one, &zero);
		break;
	case D_STEP_CHOOSE:
		emit_choice(writer, step->operands[0], step->operands[1], step->operands[2]);
		break;
	case D_STEP_THEN:
		emit_step(writer, step->operands[0]);
		emit_step(writer, step->operands[1]);
		break;
	default:
		emit_call(writer, step->code, step->operands);
	}
}

static void emit_clause(struct writer *writer, const struct d_body *body)
{
	struct ebpf_label actions = ebpf_label_create(&writer->out);
	const struct d_step *step;

	ebpf_alu(&writer->out, BPF_MOV, MACHINE, BPF_REG_1);
	ebpf_alu(&writer->out, BPF_MOV, FRAME, BPF_REG_2);
	/* No jump goes over the actions, so only a statement has to be short. */
	if (body->predicate) {
		emit_branch(writer, body->predicate, true, actions);
		emit_return(writer, 0);
	}
	ebpf_label_place(&writer->out, actions);
	list_for_each(step, &body->steps) {
		writer->action++;
		writer->offset = 0;
		emit_step(writer, step);
	}
	if (body->ending)
		emit_step(writer, body->ending);
	emit_return(writer, 0);
}

/* Linux takes those only since 6.6. */
static bool has_long_jump(const struct ebpf_program *code)
{
	for (uint32_t i = 0; i < code->count; i++) {
		if (code->code[i].code == (BPF_JMP32 | BPF_JA))
			return true;
	}
	return false;
}

uint32_t d_emit(struct d_compiler *compiler, struct d_body *body)
{
	struct writer writer = { .areas[D_AREA_LOCALS] = sizeof(struct d_frame) };
	struct ebpf_program *code;
	struct error err;

	writer.areas[D_AREA_RECORD] = writer.areas[D_AREA_LOCALS] + compiler->needs.locals_size;
	writer.areas[D_AREA_WORK] = writer.areas[D_AREA_RECORD] + body->clause.record_size;
	writer.top = writer.frame_size =
		writer.areas[D_AREA_WORK] + ROUND_UP(body->work_size, WORD);
	emit_clause(&writer, body);
	code = ebpf_finish(&writer.out, &err);

	compiler->position = body->position;
	if (!code)
		d_fail(compiler, "D_CG_EXPR", "%s", err.message);
	else if (has_long_jump(code))
		d_fail(compiler, "D_CG_EXPR",
		       "an expression of the clause is too large: divide it");
	else if (code->count > D_MAX_INSTRUCTIONS)
		d_fail(compiler, "D_CG_EXPR",
		       "the clause takes more than %d instructions: divide it in two",
		       D_MAX_INSTRUCTIONS);
	if (writer.frame_size > D_MAX_FRAME_SIZE)
		d_fail(compiler, "D_ID_OFLOW",
		       "the clause's record and temporary values, with the clause-local variables, "
		       "take more than %u KiB",
		       D_MAX_FRAME_SIZE >> 10);
	free((void *)body->clause.code);
	body->clause.code = code;
	return writer.frame_size;
}
