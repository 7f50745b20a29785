/* The types of D. They belong to their compiler, and do not change once they are complete. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum d_kind {
	D_VOID,
	D_INTEGER,
	D_ENUM,
	D_FLOAT,
	D_POINTER,
	D_STRING,
	D_ARRAY,
	D_STRUCT,
	D_UNION,
	D_FUNCTION,
	D_OPAQUE /* what stack(), sym() and their like give */
};

struct d_member {
	const char *name; /* empty if it has none */
	const struct d_type *type;
	uint32_t offset; /* of a bit-field: of the integer that holds it */
	uint8_t bit_shift,
		bits; /* a bit-field is `bits` bits of that integer, from `bit_shift` up */
	const struct d_member *next;
};

struct d_enumerator {
	const char *name;
	int64_t value;
	const struct d_enumerator *next;
};

/* A typedef is a copy under another name: types are the same if their `origin` is. */
struct d_type {
	enum d_kind kind;
	const char *name; /* as C writes it */
	const struct d_type *origin;
	uint32_t size, alignment;
	bool is_signed;
	bool is_character;
	uint8_t rank;		     /* of an integer, as in C */
	const struct d_type *target; /* of a pointer; the element of an array */
	uint32_t length;	     /* of an array */
	bool is_complete;	     /* these and `size` are to be read from the origin */
	const struct d_member *members;
	const struct d_enumerator *enumerators;
	uint32_t kernel_id; /* in the kernel's BTF, or 0 */
};

static inline uint32_t d_type_size(const struct d_type *type)
{
	return type->origin->size;
}
