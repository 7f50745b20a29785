/* Taking and releasing scratch slots; see state.h. */
#include "kernel/engine/firing.h"

#define IS_HELD ((int)offsetof(struct scratch, is_held))

/* Returns the offset of the CPU's first free slot, or -1. No program moves to another CPU. */
static void take_slot(struct builder *builder, const void *unused UNUSED)
{
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label none = ebpf_label_create(out);

	ebpf_call(out, BPF_FUNC_get_smp_processor_id);
	ebpf_jump_imm(out, BPF_JGE, R0, (int32_t)builder->engine->cpu_count, none);
	ebpf_alu_imm(out, BPF_MUL, R0, SCRATCH_LEVELS * SCRATCH_SIZE);
	emit_map_address(out, R1, builder->engine->scratch_map, 0);
	ebpf_alu(out, BPF_ADD, R1, R0);
	for (int level = 0; level < SCRATCH_LEVELS; level++) {
		struct ebpf_label is_held = ebpf_label_create(out);

		ebpf_set(out, R2, true);
		ebpf_atomic(out, BPF_XCHG, 4, R1, IS_HELD, R2);
		ebpf_jump_imm(out, BPF_JNE, R2, 0, is_held);
		ebpf_exit(out);
		ebpf_label_place(out, is_held);
		emit_sum(out, R0, R0, SCRATCH_SIZE);
		emit_sum(out, R1, R1, SCRATCH_SIZE);
	}
	ebpf_label_place(out, none);
	emit_return(out, -1);
}

void emit_scratch_address(struct builder *builder, int dst, int offset, struct ebpf_label invalid)
{
	const struct kernel_engine *engine = builder->engine;
	struct ebpf_emitter *out = &builder->emitter;

	ebpf_jump_imm(out, BPF_JGT, offset, (int32_t)(engine->scratch.size - SCRATCH_SIZE),
		      invalid);
	emit_map_address(out, dst, engine->scratch_map, 0);
	ebpf_alu(out, BPF_ADD, dst, offset);
}

void emit_scratch_take(const struct firing *firing)
{
	emit_call(firing->builder, (struct routine){ take_slot });
	ebpf_alu(firing->out, BPF_MOV, SCRATCH_OFFSET, R0);
	emit_scratch_address(firing->builder, SCRATCH, SCRATCH_OFFSET, firing->no_scratch);
}

void emit_scratch_release(struct ebpf_emitter *out, int scratch)
{
	ebpf_store_imm(out, 4, scratch, IS_HELD, false);
}
