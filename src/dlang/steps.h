/*
 * What is left of D once it is checked: trees of operations on 64-bit words. An integer is always
 * held extended as its type says, unless an int has overflowed, and what is not a word is held by
 * its address. Operands are evaluated from left to right, and a step that two others share is
 * evaluated twice.
 *
 * The functions that make steps fold constants.
 */
#pragma once

#include "dlang/state.h"

/* Of one clause. A verifier looks at a million, some of them more than once. */
#define D_MAX_INSTRUCTIONS 131072

enum d_operation {
	D_STEP_NUMBER,
	D_STEP_ADDRESS, /* of byte `number` of the area `code` */
	D_STEP_SPAN,	/* the same as a D_SPAN() */
	D_STEP_LOAD,	/* (address) */
	D_STEP_STORE,	/* (address, value); it has no value */
	D_STEP_EXTEND,	/* (value): its low `size` bytes */
	D_STEP_SWAP,	/* (value): the same, to or from network order */
	D_STEP_ALU,	/* (left, right); `code` is BPF_ADD or the like */
	D_STEP_COMPARE, /* (left, right): 0 or 1; `code` is BPF_JEQ or the like */
	D_STEP_CHOOSE,	/* (condition, if it is not 0, if it is) */
	D_STEP_THEN,	/* (first, second): the value of the second */
	D_STEP_CALL	/* `code` is the routine */
};

/* The parts of a frame, whose places are known only when the program is linked. */
enum d_area {
	D_AREA_LOCALS, /* lasts for the firing */
	D_AREA_RECORD, /* for the clause */
	D_AREA_WORK,   /* for the statement */
	D_AREA_COUNT
};

#define D_MAX_OPERANDS 4

struct d_step {
	uint8_t operation, code;
	bool is_signed;
	uint32_t size;		/* after an address: the bytes that are known to be the frame's */
	uint32_t weight, depth; /* of the tree */
	uint64_t number;
	const struct d_step *operands[D_MAX_OPERANDS];
};

const struct d_step *d_number(struct d_compiler *compiler, uint64_t number);
const struct d_step *d_address(struct d_compiler *compiler, enum d_area area, uint32_t offset,
			       uint32_t size);
/* The first `size` bytes at an address that d_address() gave. */
const struct d_step *d_span(struct d_compiler *compiler, const struct d_step *address,
			    uint32_t size);
/* The type is that of a word. */
const struct d_step *d_load(struct d_compiler *compiler, const struct d_step *address,
			    const struct d_type *type);
const struct d_step *d_store(struct d_compiler *compiler, const struct d_step *address,
			     uint32_t size, const struct d_step *value);
const struct d_step *d_extend(struct d_compiler *compiler, const struct d_step *value,
			      const struct d_type *type);
const struct d_step *d_swap(struct d_compiler *compiler, const struct d_step *value, uint32_t size);
/* BPF_DIV and BPF_MOD are unsigned, and only for a divisor that is a number other than 0. */
const struct d_step *d_alu(struct d_compiler *compiler, int code, const struct d_step *left,
			   const struct d_step *right);
const struct d_step *d_alu_with(struct d_compiler *compiler, int code, const struct d_step *left,
				uint64_t right);
const struct d_step *d_compare(struct d_compiler *compiler, int code, const struct d_step *left,
			       const struct d_step *right);
const struct d_step *d_choose(struct d_compiler *compiler, const struct d_step *condition,
			      const struct d_step *yes, const struct d_step *no);
/* `first` may be NULL. */
const struct d_step *d_then(struct d_compiler *compiler, const struct d_step *first,
			    const struct d_step *second);
const struct d_step *d_call_with(struct d_compiler *compiler, enum d_routine routine,
				 const struct d_step *const operands[D_MAX_OPERANDS]);
#define d_call(compiler, routine, ...) \
	d_call_with(compiler, routine, (const struct d_step *[D_MAX_OPERANDS]){ __VA_ARGS__ })

static inline bool d_is_number(const struct d_step *step)
{
	return step->operation == D_STEP_NUMBER;
}
