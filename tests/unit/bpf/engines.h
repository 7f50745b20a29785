#pragma once

#include "../unit.h"
#include "bpf/jit.h"
#include "bpf/runner.h"

/* The result of a program, which must be the same interpreted and as machine code. */
static inline uint64_t run_on_both(const struct ebpf_program *program, const void *first,
				   const void *second, const ebpf_helper *helpers)
{
	uint64_t result = ebpf_interpret(program, first, second, helpers);
	struct ebpf_runner runner;

	ebpf_runner_init(&runner, program);
	assert_int_equal(runner.native != NULL, EBPF_HAS_JIT);
	assert_int_equal(ebpf_run(&runner, first, second, helpers), result);
	ebpf_runner_release(&runner);
	return result;
}
