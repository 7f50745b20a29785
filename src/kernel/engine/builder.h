/*
 * A program for the kernel is a main routine and the routines that it calls. Each is emitted once,
 * when the first call to it is linked, so that what hundreds of events share is verified once.
 * As with an emitter, the first failure is remembered until the end.
 */
#pragma once

#include "bpf/emit.h"
#include "kernel/engine/state.h"

enum {
	R0,
	R1,
	R2,
	R3,
	R4,
	R5,
	R6,
	R7,
	R8,
	R9,
	FRAME
};

struct builder {
	struct ebpf_emitter emitter; /* of the current routine */
	const struct kernel_engine *engine;
	struct buffer routines;
	struct error error; /* once its code is set */
};

struct routine {
	void (*emit)(struct builder *builder, const void *subject);
	const void *subject;
	int arguments; /* how many, or ROUTINE_STATIC */
};

/* All zeros is no code. */
struct code {
	struct buffer instructions, functions;
};

/* Release the code even after a failure. */
int code_build(struct code *code, const struct kernel_engine *engine, struct routine main,
	       struct error *err);
void code_release(struct code *code);

struct program_kind {
	enum bpf_prog_type type;
	const char *tracepoint; /* for BPF_PROG_TYPE_TRACING */
	bool may_sleep;
	bool is_trial;	 /* the kernel may well refuse it: no log is saved */
	int attach_type; /* for a link that has to be told of beforehand; or 0 */
};

/* These return a descriptor. `purpose` is for messages. */
int code_load(const struct code *code, const struct kernel_engine *engine, struct program_kind kind,
	      const char *purpose, struct error *err);
int routine_load(struct routine main, const struct kernel_engine *engine, struct program_kind kind,
		 const char *purpose, struct error *err);

#define builder_fail(builder, ...) \
	((builder)->error.code ? (void)0 : error_format(&(builder)->error, __VA_ARGS__))

void emit_call(struct builder *builder, struct routine routine);
void emit_routine_address(struct builder *builder, int dst, struct routine routine);
void emit_return(struct ebpf_emitter *out, int32_t value);

void emit_map(struct ebpf_emitter *out, int dst, int map);
/* The address of a byte in an array of one element. */
void emit_map_address(struct ebpf_emitter *out, int dst, int map, size_t offset);
/* dst = src + offset */
void emit_sum(struct ebpf_emitter *out, int dst, int src, int32_t offset);
/* dst = MIN(dst, most), unsigned. */
void emit_clamp(struct ebpf_emitter *out, int dst, int32_t most);
/* Makes an integer of a pointer, so that it can be computed with like any address. */
void emit_forget_type(struct ebpf_emitter *out, int dst);
/* R0 = the unsigned integer at R3, or 0; through the 8 bytes at `slot` on the stack. */
void emit_peek(struct ebpf_emitter *out, unsigned size, bool is_user, int16_t slot);
