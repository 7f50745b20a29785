#include "bpf/x86.h"

enum {
	PREFIX_LOCK = 0xf0,
	PREFIX_16_BITS = 0x66,
	REX = 0x40,
	REX_64_BITS = 8,
	GROUP_IMM32 = 0x81,
	GROUP_IMM8 = 0x83,
	JUMP = 0xe9,
	JUMP_IF = 0x0f80,
	ENDBR64 = (int)0xfa1e0ff3,
	SIB_NO_INDEX = 0x24
};

enum mode {
	INDIRECT,
	OFFSET8,
	OFFSET32,
	DIRECT
};

void x86_immediate(struct buffer *out, uint64_t value, unsigned size)
{
	for (; size; size--, value >>= 8)
		buffer_append(out, &(uint8_t){ value }, 1);
}

/* The prefixes and the opcode. */
static void begin(struct buffer *out, unsigned size, int opcode, int reg, int rm)
{
	int rex = ((size & 8) ? REX_64_BITS : 0) | (reg >> 3) << 2 | rm >> 3;

	if (size & X86_LOCKED)
		x86_immediate(out, PREFIX_LOCK, 1);
	if (size == 2)
		x86_immediate(out, PREFIX_16_BITS, 1);
	/* Without the prefix, the low bytes of RSI and RDI would mean DH and BH. */
	if (rex || size == 1)
		x86_immediate(out, REX | rex, 1);
	if (opcode >> 8)
		x86_immediate(out, opcode >> 8, 1);
	x86_immediate(out, opcode, 1);
}

static void operands(struct buffer *out, enum mode mode, int reg, int rm)
{
	x86_immediate(out, mode << 6 | (reg & 7) << 3 | (rm & 7), 1);
}

void x86_short(struct buffer *out, unsigned size, enum x86_opcode opcode, int reg)
{
	begin(out, size, opcode + (reg & 7), 0, reg);
}

void x86_registers(struct buffer *out, unsigned size, enum x86_opcode opcode, int reg, int rm)
{
	begin(out, size, opcode, reg, rm);
	operands(out, DIRECT, reg, rm);
}

void x86_memory(struct buffer *out, unsigned size, enum x86_opcode opcode, int reg, int base,
		int32_t offset)
{
	bool is_near = offset == (int8_t)offset;

	begin(out, size, opcode, reg, base);
	operands(out, is_near ? OFFSET8 : OFFSET32, reg, base);
	if ((base & 7) == RSP)
		x86_immediate(out, SIB_NO_INDEX, 1);
	x86_immediate(out, offset, is_near ? 1 : 4);
}

void x86_arithmetic_imm(struct buffer *out, unsigned size, enum x86_opcode opcode, int dst,
			int32_t imm)
{
	bool is_small = imm == (int8_t)imm;

	begin(out, size, is_small ? GROUP_IMM8 : GROUP_IMM32, 0, dst);
	operands(out, DIRECT, opcode >> 3, dst);
	x86_immediate(out, imm, is_small ? 1 : 4);
}

void x86_move(struct buffer *out, unsigned size, int dst, int src)
{
	x86_registers(out, size, X86_MOV, src, dst);
}

void x86_set(struct buffer *out, int dst, uint64_t value)
{
	unsigned size = value > UINT32_MAX ? 8 : 4;

	if (!value) {
		x86_registers(out, 4, X86_XOR, dst, dst);
	} else if ((int64_t)value < 0 && (int64_t)value >= INT32_MIN) {
		x86_registers(out, 8, X86_STORE_IMM, 0, dst);
		x86_immediate(out, value, 4);
	} else {
		x86_short(out, size, X86_MOV_IMM, dst);
		x86_immediate(out, value, size);
	}
}

void x86_entry(struct buffer *out)
{
	x86_immediate(out, ENDBR64, 4);
}

size_t x86_jump(struct buffer *out, enum x86_condition condition)
{
	begin(out, 4, condition == X86_ALWAYS ? JUMP : JUMP_IF + condition, 0, 0);
	x86_immediate(out, 0, 4);
	return out->size;
}

size_t x86_address(struct buffer *out, int dst)
{
	begin(out, 8, X86_LEA, dst, 0);
	operands(out, INDIRECT, dst, RBP); /* which here means the instruction pointer */
	x86_immediate(out, 0, 4);
	return out->size;
}

void x86_link(struct buffer *out, size_t from, size_t to)
{
	uint32_t distance = to - from;

	for (size_t at = from - 4; at < from && !out->failed; at++, distance >>= 8)
		out->data[at] = (char)distance;
}
