#include "bpf/interpret.h"

#include "base/macros.h"

static ALWAYS_INLINE uint64_t zero_extend(uint64_t value, unsigned bits)
{
	return value << (64 - bits) >> (64 - bits);
}

static ALWAYS_INLINE int64_t sign_extend(uint64_t value, unsigned bits)
{
	return (int64_t)(value << (64 - bits)) >> (64 - bits);
}

/* Nothing traps: x / 0 is 0, x % 0 is x, and the lowest number divided by -1 is itself. */
static uint64_t divide(const struct bpf_insn *insn, uint64_t a, uint64_t b, unsigned bits)
{
	bool remainder = BPF_OP(insn->code) == BPF_MOD, is_signed = insn->off;
	int64_t signed_a = sign_extend(a, bits), signed_b = sign_extend(b, bits);

	if (!b)
		return remainder ? a : 0;
	if (!is_signed)
		return remainder ? a % b : a / b;
	if (signed_b == -1)
		return remainder ? 0 : -a;
	return remainder ? signed_a % signed_b : signed_a / signed_b;
}

/* The operands have `bits` bits, and the caller truncates the result to as many. */
static ALWAYS_INLINE uint64_t compute(const struct bpf_insn *insn, uint64_t a, uint64_t b,
				      unsigned bits)
{
	switch (BPF_OP(insn->code)) {
	case BPF_MOV:
		return insn->off ? (uint64_t)sign_extend(b, insn->off) : b;
	case BPF_ADD:
		return a + b;
	case BPF_SUB:
		return a - b;
	case BPF_MUL:
		return a * b;
	case BPF_OR:
		return a | b;
	case BPF_AND:
		return a & b;
	case BPF_XOR:
		return a ^ b;
	case BPF_LSH:
		return a << (b & (bits - 1));
	case BPF_RSH:
		return a >> (b & (bits - 1));
	case BPF_ARSH:
		return sign_extend(a, bits) >> (b & (bits - 1));
	case BPF_NEG:
		return -a;
	default:
		return divide(insn, a, b, bits);
	}
}

static ALWAYS_INLINE uint64_t arithmetic(const struct bpf_insn *insn, uint64_t a, uint64_t b,
					 unsigned bits)
{
	if (BPF_OP(insn->code) != BPF_END)
		return zero_extend(compute(insn, zero_extend(a, bits), zero_extend(b, bits), bits),
				   bits);
	if (ebpf_swaps_bytes(insn))
		return __builtin_bswap64(a) >> (64 - insn->imm);
	return zero_extend(a, insn->imm);
}

/* Extending the sign of 32-bit operands keeps their unsigned order too. */
static ALWAYS_INLINE bool is_taken(const struct bpf_insn *insn, int64_t a, int64_t b)
{
	switch (BPF_OP(insn->code)) {
	case BPF_JEQ:
		return a == b;
	case BPF_JNE:
		return a != b;
	case BPF_JSET:
		return a & b;
	case BPF_JGT:
		return (uint64_t)a > (uint64_t)b;
	case BPF_JGE:
		return (uint64_t)a >= (uint64_t)b;
	case BPF_JLT:
		return (uint64_t)a < (uint64_t)b;
	case BPF_JLE:
		return (uint64_t)a <= (uint64_t)b;
	case BPF_JSGT:
		return a > b;
	case BPF_JSGE:
		return a >= b;
	case BPF_JSLT:
		return a < b;
	case BPF_JSLE:
		return a <= b;
	default:
		return true;
	}
}

/* Memory at any alignment. */
union cell {
	uint8_t u8;
	uint16_t u16;
	uint32_t u32;
	uint64_t u64;
} __attribute__((packed, may_alias));

static ALWAYS_INLINE uint64_t load(const struct bpf_insn *insn, const union cell *cell)
{
	unsigned size = ebpf_access_size(insn);
	uint64_t value = size == 8   ? cell->u64
			 : size == 4 ? cell->u32
			 : size == 2 ? cell->u16
				     : cell->u8;

	return BPF_MODE(insn->code) == EBPF_MEMSX ? (uint64_t)sign_extend(value, size * 8) : value;
}

static ALWAYS_INLINE void store(const struct bpf_insn *insn, union cell *cell, uint64_t value)
{
	unsigned size = ebpf_access_size(insn);

	if (size == 8)
		cell->u64 = value;
	else if (size == 4)
		cell->u32 = value;
	else if (size == 2)
		cell->u16 = value;
	else
		cell->u8 = value;
}

/* Returns what was there, which is `expected` if the swap took place. */
static uint64_t compare_and_swap(void *address, unsigned bits, uint64_t expected, uint64_t value)
{
	if (bits == 32)
		return __sync_val_compare_and_swap((uint32_t *)address, expected, value);
	return __sync_val_compare_and_swap((uint64_t *)address, expected, value);
}

static void run_atomic(const struct bpf_insn *insn, uint64_t *registers)
{
	const struct bpf_insn operation = { .code = BPF_OP(insn->imm) };
	void *address = ebpf_pointer(registers[insn->dst_reg] + insn->off);
	uint64_t operand = registers[insn->src_reg], old, found = 0;
	unsigned bits = ebpf_access_size(insn) * 8;

	if (insn->imm == BPF_CMPXCHG) {
		registers[0] = compare_and_swap(address, bits, registers[0], operand);
		return;
	}
	do {
		old = found;
		found = compare_and_swap(
			address, bits, old,
			insn->imm == BPF_XCHG ? operand : compute(&operation, old, operand, bits));
	} while (found != old);
	if (insn->imm & BPF_FETCH)
		registers[insn->src_reg] = old;
}

uint64_t ebpf_interpret(const struct ebpf_program *program, const void *first, const void *second,
			const ebpf_helper *helpers)
{
	uint64_t stack[EBPF_STACK_SIZE / sizeof(uint64_t)];
	uint64_t r[MAX_BPF_REG] = { [BPF_REG_1] = (uintptr_t)first,
				    [BPF_REG_2] = (uintptr_t)second,
				    [BPF_REG_10] = (uintptr_t)(stack + ARRAY_SIZE(stack)) };

	for (const struct bpf_insn *insn = program->code;; insn++) {
		uint64_t *dst = &r[insn->dst_reg], src = r[insn->src_reg];
		uint64_t operand = BPF_SRC(insn->code) == BPF_X ? src : (uint64_t)insn->imm;

		switch (BPF_CLASS(insn->code)) {
		case BPF_ALU64:
			*dst = arithmetic(insn, *dst, operand, 64);
			break;
		case BPF_ALU:
			*dst = arithmetic(insn, *dst, operand, 32);
			break;
		case BPF_JMP:
			if (BPF_OP(insn->code) == BPF_EXIT)
				return r[0];
			if (BPF_OP(insn->code) == BPF_CALL)
				r[0] = helpers[insn->imm](r[1], r[2], r[3], r[4], r[5]);
			else if (is_taken(insn, *dst, operand))
				insn += insn->off;
			break;
		case BPF_JMP32:
			if (is_taken(insn, (int32_t)*dst, (int32_t)operand))
				insn += ebpf_jump_distance(insn);
			break;
		case BPF_LD:
			*dst = insn->src_reg ? (uintptr_t)(ebpf_program_data(program) + insn[1].imm)
					     : ebpf_wide_immediate(insn);
			insn++;
			break;
		case BPF_LDX:
			*dst = load(insn, ebpf_pointer(src + insn->off));
			break;
		case BPF_ST:
			store(insn, ebpf_pointer(*dst + insn->off), insn->imm);
			break;
		default:
			if (BPF_MODE(insn->code) == BPF_ATOMIC)
				run_atomic(insn, r);
			else
				store(insn, ebpf_pointer(*dst + insn->off), src);
		}
	}
}
