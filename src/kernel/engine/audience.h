/* Whose events a program takes. */
#pragma once

#include "kernel/engine/builder.h"

/* An audience as programs test it: a short list of ids is in the code, and a long one in a map. */
struct gate {
	const struct kernel_scope *scope;
	struct id_set {
		bool restricts;
		struct buffer ids;
		int map; /* or -1 */
	} sets[KERNEL_TRACKED_COUNT];
};

/*
 * Shares the maps of `previous`, which may be NULL, that hold the same ids: the code then stays the
 * same. Release the gate even after a failure.
 */
int gate_init(struct gate *gate, const struct kernel_audience *audience,
	      const struct gate *previous, struct error *err);
/* But for the maps that `other` shares. */
void gate_release(struct gate *gate, const struct gate *other);

bool gate_admits_all(const struct gate *gate);

/* These use R0 to R5, and the top of the stack. */
void emit_gate(struct builder *builder, const struct gate *gate, struct ebpf_label refused);
void emit_scope_test(struct builder *builder, const struct kernel_scope *scope,
		     struct ebpf_label refused);
