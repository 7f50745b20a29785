/*
 * A program is standard eBPF (RFC 9669) followed by its constants, in one block that holds no
 * address: it can be copied to another process as it is, to any multiple of 8.
 *
 *   | count | data_size | instructions ... | constants ... |
 *
 * The constants are what the kernel would call the value of map 0: a 64-bit immediate load from
 * BPF_PSEUDO_MAP_IDX_VALUE gives the address of one.
 *
 * Our engines run the whole base instruction set, atomics and helper calls, but no call to another
 * eBPF function. They verify nothing: programs come from our own compilers.
 */
#pragma once

#include <linux/bpf.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EBPF_STACK_SIZE 512
/* The mode of a load that extends the sign. Linux has it since 6.6. */
#define EBPF_MEMSX 0x80
/* The code of a 64-bit immediate load; its mode, BPF_IMM, is 0. */
#define EBPF_LOAD_WIDE (BPF_LD | BPF_DW)

struct ebpf_program {
	uint32_t count;
	uint32_t data_size;
	struct bpf_insn code[];
};

/* A call instruction holds an index into a table of these. They take R1 to R5 and give R0. */
typedef uint64_t (*ebpf_helper)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t);

/* A program as machine code. It starts with `first` in R1 and `second` in R2, and returns R0. */
typedef uint64_t (*ebpf_native)(const void *first, const void *second, const ebpf_helper *helpers);

static inline const char *ebpf_program_data(const struct ebpf_program *program)
{
	return (const char *)(program->code + program->count);
}

static inline size_t ebpf_program_size(const struct ebpf_program *program)
{
	return sizeof(*program) + program->count * sizeof(struct bpf_insn) + program->data_size;
}

/* The address that a register holds. */
static inline void *ebpf_pointer(uint64_t value)
{
	return (void *)(uintptr_t)value;
}

/* How many bytes a load, a store or an atomic operation touches. */
static inline unsigned ebpf_access_size(const struct bpf_insn *insn)
{
	static const uint8_t sizes[] = {
		[BPF_B >> 3] = 1, [BPF_H >> 3] = 2, [BPF_W >> 3] = 4, [BPF_DW >> 3] = 8
	};

	return sizes[BPF_SIZE(insn->code) >> 3];
}

/* The value of a 64-bit immediate load, which takes two instructions. */
static inline uint64_t ebpf_wide_immediate(const struct bpf_insn *insn)
{
	return (uint32_t)insn[0].imm | (uint64_t)(uint32_t)insn[1].imm << 32;
}

/* How many instructions a jump skips. */
static inline int32_t ebpf_jump_distance(const struct bpf_insn *insn)
{
	return insn->code == (BPF_JMP32 | BPF_JA) ? insn->imm : insn->off;
}

/* Whether a BPF_END instruction reverses the bytes on this processor, or only truncates. */
static inline bool ebpf_swaps_bytes(const struct bpf_insn *insn)
{
	int foreign = __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? BPF_TO_BE : BPF_TO_LE;

	return BPF_CLASS(insn->code) == BPF_ALU64 || BPF_SRC(insn->code) == foreign;
}
