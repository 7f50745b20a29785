#pragma once

#include "bpf/program.h"

/*
 * Runs a program as its machine code would run; see ebpf_native. It does not allocate, lock or
 * change errno, so it is safe in a signal handler if the helpers are.
 */
uint64_t ebpf_interpret(const struct ebpf_program *program, const void *first, const void *second,
			const ebpf_helper *helpers);
