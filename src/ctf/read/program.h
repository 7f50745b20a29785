/*
 * The layout of some scopes, compiled to a list of operations. Fields whose offsets are known
 * share one block, which is aligned and checked once. A program that only steps over the scopes
 * keeps no operation for a field unless something depends on its value.
 *
 *   struct { u32 id; u16 size; string path; u8 data[size]; }
 *
 *   to decode    NEST, BLOCK 48, UNSIGNED +0, UNSIGNED +4, KEEP size, STRING, BYTES size, END
 *   to step over       BLOCK 48,              UNSIGNED +4, KEEP size, STRING, BYTES size, END
 *
 * Each field has a fixed slot in a frame of values. A program's frame starts with a slot for each
 * scope, and each element of an array gets a frame of its own.
 */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "ctf/read/type.h"

enum ctf_opcode {
	OP_END,
	OP_BLOCK,    /* aligns, and takes `amount` bits */
	OP_UNSIGNED, /* 8 little-endian bytes at byte `amount` of the block, shifted into place */
	OP_SIGNED,
	OP_NUMBER, /* any number, at bit `amount` of the block */
	OP_LEB128,
	OP_KEEP,     /* stores the last number under `key`, and for its roles */
	OP_STRING,   /* UTF-8 up to a NUL */
	OP_WIDE,     /* UTF-16 or UTF-32 up to a NUL */
	OP_BYTES,    /* as many items of `amount` bits as the length says */
	OP_NEST,     /* a structure, whose members start at slot `amount` */
	OP_ARRAY,    /* the element's program follows, up to `jump`; it needs `amount` slots */
	OP_VARIANT,  /* a JUMP follows for each option, which fills slot `amount` */
	OP_OPTIONAL, /* goes to `jump`, or on to fill slot `amount` */
	OP_JUMP,
	OP_BOUNDARY, /* moves a C bit field to the next unit if it would straddle two */
};

struct ctf_op {
	uint8_t code;
	uint8_t left, right; /* shifts */
	uint32_t slot;
	uint32_t mask; /* an alignment in bits, less one */
	uint32_t jump; /* operations forward from this one */
	int key;
	uint64_t amount;
	const struct ctf_type *type;
};

struct ctf_program {
	uint32_t slot_count;
	bool decodes;
	struct ctf_op ops[];
};

enum ctf_purpose {
	TO_STEP_OVER,
	TO_DECODE
};

const struct ctf_program *program_compile(struct arena *arena, struct ctf_type *const *scopes,
					  enum ctf_scope first, enum ctf_scope last,
					  enum ctf_purpose purpose, struct error *err);

/* Whether an array is left as bytes for ctf_element() to read. */
static inline bool array_is_packed(const struct ctf_type *array)
{
	const struct ctf_type *element = array->element;

	return ctf_is_number(element) && element->extent == CTF_FIXED && !element->roles &&
	       element->bits % 8 == 0 && element->bits % element->alignment == 0 &&
	       array->alignment >= 8;
}
