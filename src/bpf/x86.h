/* The encoding of x86-64 instructions; nothing here knows of eBPF. */
#pragma once

#include "base/buffer.h"

enum x86_register {
	RAX,
	RCX,
	RDX,
	RBX,
	RSP,
	RBP,
	RSI,
	RDI,
	R8,
	R9,
	R10,
	R11,
	R12,
	R13,
	R14,
	R15
};

/*
 * Opcodes. In those of the form "op r/m, reg" the second register of x86_registers(), or the
 * memory, is the destination; those marked "to reg" go the other way. A group takes an enum
 * x86_extension in place of the first register.
 */
enum x86_opcode {
	X86_ADD = 0x01,
	X86_OR = 0x09,
	X86_AND = 0x21,
	X86_SUB = 0x29,
	X86_XOR = 0x31,
	X86_CMP = 0x39,
	X86_PUSH = 0x50,
	X86_POP = 0x58,
	X86_MOVSX32 = 0x63,  /* to reg */
	X86_IMUL_IMM = 0x69, /* to reg */
	X86_TEST = 0x85,
	X86_XCHG = 0x87,
	X86_STORE8 = 0x88,
	X86_MOV = 0x89,
	X86_LOAD = 0x8b, /* to reg */
	X86_LEA = 0x8d,	 /* to reg */
	X86_CDQ = 0x99,
	X86_MOV_IMM = 0xb8,
	X86_GROUP_SHIFT_IMM = 0xc1,
	X86_RET = 0xc3,
	X86_STORE8_IMM = 0xc6,
	X86_STORE_IMM = 0xc7,
	X86_GROUP_SHIFT_CL = 0xd3,
	X86_GROUP_UNARY = 0xf7,
	X86_GROUP_CALL = 0xff,
	X86_IMUL = 0x0faf, /* to reg */
	X86_CMPXCHG = 0x0fb1,
	X86_MOVZX8 = 0x0fb6,  /* to reg */
	X86_MOVZX16 = 0x0fb7, /* to reg */
	X86_MOVSX8 = 0x0fbe,  /* to reg */
	X86_MOVSX16 = 0x0fbf, /* to reg */
	X86_XADD = 0x0fc1,
	X86_BSWAP = 0x0fc8
};

enum x86_extension {
	X86_TEST_IMM = 0,
	X86_CALL = 2,
	X86_NEG = 3,
	X86_SHL = 4,
	X86_SHR = 5,
	X86_DIV = 6,
	X86_IDIV = 7,
	X86_SAR = 7
};

enum x86_condition {
	X86_BELOW = 2,
	X86_ABOVE_OR_EQUAL,
	X86_EQUAL,
	X86_NOT_EQUAL,
	X86_BELOW_OR_EQUAL,
	X86_ABOVE,
	X86_LESS = 12,
	X86_GREATER_OR_EQUAL,
	X86_LESS_OR_EQUAL,
	X86_GREATER,
	X86_ALWAYS
};

/* Added to a size, which is that of the operands in bytes, to make the instruction atomic. */
#define X86_LOCKED 0x10

void x86_immediate(struct buffer *out, uint64_t value, unsigned size);
/* An instruction that has its register, if any, in its opcode. */
void x86_short(struct buffer *out, unsigned size, enum x86_opcode opcode, int reg);
void x86_registers(struct buffer *out, unsigned size, enum x86_opcode opcode, int reg, int rm);
void x86_memory(struct buffer *out, unsigned size, enum x86_opcode opcode, int reg, int base,
		int32_t offset);
/* One of X86_ADD to X86_CMP, with a constant. */
void x86_arithmetic_imm(struct buffer *out, unsigned size, enum x86_opcode opcode, int dst,
			int32_t imm);
void x86_move(struct buffer *out, unsigned size, int dst, int src);
/* May change the flags. */
void x86_set(struct buffer *out, int dst, uint64_t value);
/* Marks the target of an indirect call, for processors that check. */
void x86_entry(struct buffer *out);

/* These two end with a distance, and return the position after it for x86_link(). */
size_t x86_jump(struct buffer *out, enum x86_condition condition);
size_t x86_address(struct buffer *out, int dst);
void x86_link(struct buffer *out, size_t from, size_t to);
