/* The routines of src/druntime as eBPF; scripts/embed_routines.py writes the tables. */
#pragma once

#include <linux/bpf.h>
#include <stddef.h>
#include <stdint.h>

struct compiled_function {
	char name[48];
	uint32_t arguments; /* 0 for a loop's step */
	/* In the code, where a call holds its callee's number. With none, the linker writes it. */
	uint32_t first, count;
};

extern const struct bpf_insn compiled_code[];
extern const struct compiled_function compiled_functions[];
extern const size_t compiled_function_count;
