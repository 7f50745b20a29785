/* Runs a program in this process: as machine code where that can be had, else interpreted. */
#pragma once

#include "bpf/interpret.h"

struct ebpf_runner {
	const struct ebpf_program *program;
	ebpf_native native; /* or NULL */
	size_t native_size;
};

/* The program must outlive the runner. */
void ebpf_runner_init(struct ebpf_runner *runner, const struct ebpf_program *program);
void ebpf_runner_release(struct ebpf_runner *runner);

static inline uint64_t ebpf_run(const struct ebpf_runner *runner, const void *first,
				const void *second, const ebpf_helper *helpers)
{
	if (runner->native)
		return runner->native(first, second, helpers);
	return ebpf_interpret(runner->program, first, second, helpers);
}
