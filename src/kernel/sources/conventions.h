/* Where x86 code has the integer arguments of a call. Each index counts from 0. */
#pragma once

#include "kernel/sources/draft.h"

/* Of any system call, and in the registers of a 64-bit function. */
#define REGISTER_ARGUMENTS 6

const struct kernel_value *value_syscall_argument(struct draft *draft, bool is_compat, size_t index,
						  bool is_signed);
/* At a function's first instruction. Those that are not in registers are on the user's stack. */
const struct kernel_value *value_call_argument(struct draft *draft, bool is_32_bit, size_t index,
					       bool is_signed);
