#include "kernel/sources/conventions.h"

const struct kernel_value *value_syscall_argument(struct draft *draft, bool is_compat, size_t index,
						  bool is_signed)
{
	static const uint8_t registers[2][REGISTER_ARGUMENTS] = {
		{ PT_DI, PT_SI, PT_DX, PT_R10, PT_R8, PT_R9 },
		{ PT_BX, PT_CX, PT_DX, PT_SI, PT_DI, PT_BP },
	};

	return value_of(draft, KERNEL_REGISTER, is_compat ? 4 : 8, is_signed,
			8L * registers[is_compat][index]);
}

const struct kernel_value *value_call_argument(struct draft *draft, bool is_32_bit, size_t index,
					       bool is_signed)
{
	static const uint8_t registers[REGISTER_ARGUMENTS] = { PT_DI, PT_SI, PT_DX,
							       PT_CX, PT_R8, PT_R9 };
	const uint8_t word = is_32_bit ? 4 : 8, in_registers = is_32_bit ? 0 : REGISTER_ARGUMENTS;

	if (index < in_registers)
		return value_register(draft, registers[index]);
	/* The return address comes first. */
	return value_of(draft, KERNEL_LOAD_USER, word, is_signed,
			(int64_t)(word * (1 + index - in_registers)), value_register(draft, PT_SP));
}
