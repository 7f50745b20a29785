/* The whole program for one place in the kernel: whose event it is, which, and what to do. */
#pragma once

#include "base/table.h"
#include "kernel/engine/audience.h"

struct use {
	const struct kernel_target *target;
	const struct kernel_site *site;
};

struct program_order {
	const struct use *uses; /* all of one kind of site; at least one */
	size_t use_count;
	const struct gate *gate;
	struct table *filters; /* struct filter by text, which this adds to */
	/*
	 * A program that records must not wait for a page, so a string that its process has never
	 * touched would be empty. This one runs just before, may sleep, and only brings strings in.
	 */
	bool only_touches;
	const int *kept_map; /* negative if no site keeps words */
};

/* Returns the descriptor of a map for the words that threads keep. */
int kept_map_create(struct error *err);

/* R2 = the number of the system call, with bit 32 set for a 32-bit one. R6 is the context. */
void emit_syscall_key(struct builder *builder, bool is_entry, struct ebpf_label absent);

/* Release the code even after a failure. */
int program_build(struct code *code, const struct kernel_engine *engine,
		  const struct program_order *order, struct error *err);

/* The events of a tracepoint are shared: to return 0 would hide them from perf. */
static inline int program_result(enum kernel_site_kind kind)
{
	return kind == KERNEL_TRACEPOINT;
}
