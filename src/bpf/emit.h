/*
 * Writes eBPF that the kernel's verifier can accept. All zeros is an empty emitter. The first
 * failure is remembered: emit the whole program, then ask ebpf_finish() once.
 *
 * Code that nothing reaches is dropped as it is emitted, because the verifier refuses it. So a
 * loop must be entered from its top. Registers are BPF_REG_*; sizes are in bytes.
 *
 * Linux 6.1 takes all that is emitted here, except ebpf_load_signed() and the long jumps of a
 * program of more than 32,767 instructions, which need 6.6.
 */
#pragma once

#include "base/buffer.h"
#include "bpf/program.h"

struct ebpf_emitter {
	struct buffer steps, labels, data;
	bool unreachable; /* what is emitted now would be dropped */
	const char *failure;
};

struct ebpf_label {
	uint32_t id;
};

struct ebpf_label ebpf_label_create(struct ebpf_emitter *emitter);
/* Makes the label stand for the next instruction. */
void ebpf_label_place(struct ebpf_emitter *emitter, struct ebpf_label label);

/* Any instruction but a jump. */
void ebpf_emit(struct ebpf_emitter *emitter, struct bpf_insn insn);
/* Any jump; its distance is filled in later. */
void ebpf_emit_jump(struct ebpf_emitter *emitter, struct bpf_insn insn, struct ebpf_label target);

/* dst = dst OP src on 64 bits, where OP is BPF_MOV, BPF_ADD and so on. */
void ebpf_alu(struct ebpf_emitter *emitter, int op, int dst, int src);
void ebpf_alu_imm(struct ebpf_emitter *emitter, int op, int dst, int32_t imm);
void ebpf_set(struct ebpf_emitter *emitter, int dst, uint64_t value);
/* A 64-bit immediate that the loader resolves; `source` is BPF_PSEUDO_MAP_FD or the like. */
void ebpf_set_wide(struct ebpf_emitter *emitter, int dst, int source, uint64_t value);
/* Adds bytes to the program's constants, and puts their address in dst. */
void ebpf_set_data(struct ebpf_emitter *emitter, int dst, struct bytes data);
/* Converts the low `size` bytes of dst from or to network order, and clears the others. */
void ebpf_big_endian(struct ebpf_emitter *emitter, int dst, unsigned size);
void ebpf_extend_sign(struct ebpf_emitter *emitter, int dst, unsigned size);
void ebpf_extend_zero(struct ebpf_emitter *emitter, int dst, unsigned size);

void ebpf_load(struct ebpf_emitter *emitter, unsigned size, int dst, int base, int16_t offset);
void ebpf_load_signed(struct ebpf_emitter *emitter, unsigned size, int dst, int base,
		      int16_t offset);
void ebpf_store(struct ebpf_emitter *emitter, unsigned size, int base, int16_t offset, int src);
void ebpf_store_imm(struct ebpf_emitter *emitter, unsigned size, int base, int16_t offset,
		    int32_t imm);
/* `op` is BPF_XCHG, BPF_CMPXCHG, or BPF_ADD, _AND, _OR or _XOR with or without BPF_FETCH. */
void ebpf_atomic(struct ebpf_emitter *emitter, int op, unsigned size, int base, int16_t offset,
		 int src);

void ebpf_goto(struct ebpf_emitter *emitter, struct ebpf_label target);
/* Jumps if `left OP right` on 64 bits, where OP is BPF_JEQ, BPF_JSLT and so on. */
void ebpf_jump(struct ebpf_emitter *emitter, int op, int left, int right, struct ebpf_label target);
void ebpf_jump_imm(struct ebpf_emitter *emitter, int op, int left, int32_t right,
		   struct ebpf_label target);
void ebpf_call(struct ebpf_emitter *emitter, int32_t helper);
void ebpf_exit(struct ebpf_emitter *emitter);

/* Returns the program, for free(). Empties the emitter, even on failure. */
struct ebpf_program *ebpf_finish(struct ebpf_emitter *emitter, struct error *err);
/* Empties an emitter whose program is not wanted. */
void ebpf_discard(struct ebpf_emitter *emitter);
