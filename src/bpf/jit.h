/* eBPF to x86-64. */
#pragma once

#include "base/buffer.h"
#include "bpf/program.h"

/* Whether this processor runs what ebpf_jit() writes. */
#if defined(__x86_64__) && !defined(__ILP32__)
#define EBPF_HAS_JIT 1
#else
#define EBPF_HAS_JIT 0
#endif

/*
 * Appends the program's machine code and constants to `out`. They hold no address, so they work
 * wherever they are mapped to read and execute; their first byte is an ebpf_native.
 */
int ebpf_jit(const struct ebpf_program *program, struct buffer *out, struct error *err);
