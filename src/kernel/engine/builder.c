#include "kernel/engine/builder.h"

#include <stdlib.h>

struct entry {
	struct routine routine;
	int32_t start; /* the place of its first instruction, or UNUSED_ROUTINE or WANTED_ROUTINE */
};

#define UNUSED_ROUTINE (-1)
#define WANTED_ROUTINE (-2)

static struct entry *entries(const struct builder *builder)
{
	return (struct entry *)builder->routines.data;
}

static size_t entry_count(const struct builder *builder)
{
	return builder->routines.size / sizeof(struct entry);
}

static int32_t routine_number(struct builder *builder, struct routine routine)
{
	size_t number = 0;

	for (; number < entry_count(builder); number++) {
		const struct routine *known = &entries(builder)[number].routine;

		if (known->emit == routine.emit && known->subject == routine.subject)
			return (int32_t)number;
	}
	buffer_append(&builder->routines, &(struct entry){ routine, UNUSED_ROUTINE },
		      sizeof(struct entry));
	return (int32_t)number;
}

void emit_call(struct builder *builder, struct routine routine)
{
	ebpf_emit(&builder->emitter, (struct bpf_insn){ BPF_JMP | BPF_CALL, 0, BPF_PSEUDO_CALL, 0,
							routine_number(builder, routine) });
}

void emit_routine_address(struct builder *builder, int dst, struct routine routine)
{
	ebpf_set_wide(&builder->emitter, dst, BPF_PSEUDO_FUNC, routine_number(builder, routine));
}

static bool names_routine(const struct bpf_insn *insn)
{
	return (insn->code == (BPF_JMP | BPF_CALL) && insn->src_reg == BPF_PSEUDO_CALL) ||
	       (insn->code == EBPF_LOAD_WIDE && insn->src_reg == BPF_PSEUDO_FUNC);
}

/* The verifier refuses a routine whose calls have all been dropped, so only what is left counts. */
static int add_routine(struct builder *builder, size_t number, struct code *code, struct error *err)
{
	const struct routine routine = entries(builder)[number].routine;
	const struct bpf_func_info function = { code->instructions.size / sizeof(struct bpf_insn),
						builder->engine->signatures[routine.arguments] };
	struct ebpf_program *program;

	entries(builder)[number].start = (int32_t)function.insn_off;
	routine.emit(builder, routine.subject);
	if (builder->error.code || buffer_check(&builder->routines, &builder->error)) {
		ebpf_discard(&builder->emitter);
		*err = builder->error;
		return -1;
	}
	program = ebpf_finish(&builder->emitter, err);
	if (!program)
		return -1;
	for (const struct bpf_insn *insn = program->code; insn < program->code + program->count;
	     insn++)
		if (names_routine(insn) && entries(builder)[insn->imm].start == UNUSED_ROUTINE)
			entries(builder)[insn->imm].start = WANTED_ROUTINE;
	buffer_append(&code->instructions, program->code, program->count * sizeof(struct bpf_insn));
	buffer_append(&code->functions, &function, sizeof(function));
	free(program);
	return buffer_check(&code->instructions, err) ? -1 : buffer_check(&code->functions, err);
}

static int add_routines(struct builder *builder, struct code *code, struct error *err)
{
	size_t number = 0;

	while (number < entry_count(builder)) {
		if (add_routine(builder, number, code, err))
			return -1;
		for (number = 0; number < entry_count(builder); number++)
			if (entries(builder)[number].start == WANTED_ROUTINE)
				break;
	}
	return 0;
}

static void link_calls(const struct builder *builder, struct code *code)
{
	struct bpf_insn *insns = (struct bpf_insn *)code->instructions.data;

	for (size_t i = 0; i < code->instructions.size / sizeof(*insns); i++)
		if (names_routine(&insns[i]))
			insns[i].imm = entries(builder)[insns[i].imm].start - (int32_t)i - 1;
}

int code_build(struct code *code, const struct kernel_engine *engine, struct routine main,
	       struct error *err)
{
	struct builder builder = { .engine = engine };
	int result;

	*code = (struct code){ 0 };
	routine_number(&builder, main);
	result = buffer_check(&builder.routines, err) ? -1 : add_routines(&builder, code, err);
	if (!result)
		link_calls(&builder, code);
	buffer_release(&builder.routines);
	return result;
}

void code_release(struct code *code)
{
	buffer_release(&code->instructions);
	buffer_release(&code->functions);
}

void emit_return(struct ebpf_emitter *out, int32_t value)
{
	ebpf_set(out, R0, value);
	ebpf_exit(out);
}

void emit_map(struct ebpf_emitter *out, int dst, int map)
{
	ebpf_set_wide(out, dst, BPF_PSEUDO_MAP_FD, map);
}

void emit_map_address(struct ebpf_emitter *out, int dst, int map, size_t offset)
{
	ebpf_set_wide(out, dst, BPF_PSEUDO_MAP_VALUE, (uint64_t)offset << 32 | (uint32_t)map);
}

void emit_sum(struct ebpf_emitter *out, int dst, int src, int32_t offset)
{
	if (dst != src)
		ebpf_alu(out, BPF_MOV, dst, src);
	if (offset)
		ebpf_alu_imm(out, BPF_ADD, dst, offset);
}

/* The verifier takes the branch that falls through first; the wider range then covers the other. */
void emit_clamp(struct ebpf_emitter *out, int dst, int32_t most)
{
	struct ebpf_label over = ebpf_label_create(out), done = ebpf_label_create(out);

	ebpf_jump_imm(out, BPF_JGT, dst, most, over);
	ebpf_goto(out, done);
	ebpf_label_place(out, over);
	ebpf_set(out, dst, most);
	ebpf_label_place(out, done);
}

/* eBPF has no cast, but a tracing program may negate a pointer, and the result is an integer. */
void emit_forget_type(struct ebpf_emitter *out, int dst)
{
	ebpf_alu_imm(out, BPF_NEG, dst, 0);
	ebpf_alu_imm(out, BPF_NEG, dst, 0);
}

void emit_peek(struct ebpf_emitter *out, unsigned size, bool is_user, int16_t slot)
{
	emit_sum(out, R1, FRAME, slot);
	ebpf_set(out, R2, size);
	ebpf_call(out, is_user ? BPF_FUNC_probe_read_user : BPF_FUNC_probe_read_kernel);
	ebpf_load(out, size, R0, FRAME, slot);
}
