/* Making and comparing types. */
#pragma once

#include "dlang/state.h"

#define D_MAX_TYPE_SIZE D_MAX_GLOBALS_SIZE

void d_types_init(struct d_compiler *compiler);

static inline const struct d_type *d_basic(struct d_compiler *compiler, enum d_basic basic)
{
	return &compiler->basic[basic];
}

/* Of 1, 2, 4 or 8 bytes. */
const struct d_type *d_integer(struct d_compiler *compiler, unsigned size, bool is_signed);
const struct d_type *d_alias(struct d_compiler *compiler, const char *name,
			     const struct d_type *type);
const struct d_type *d_pointer(struct d_compiler *compiler, const struct d_type *target);
const struct d_type *d_array(struct d_compiler *compiler, const struct d_type *element,
			     uint64_t length);
/* A function, an enumeration, an opaque value, or a structure or union that is not complete. */
struct d_type *d_type_create(struct d_compiler *compiler, enum d_kind kind, const char *name);

/* Whether its size and members are known, after asking the kernel if need be. */
bool d_complete(struct d_compiler *compiler, const struct d_type *type);
/* 0 if it is not complete. */
uint32_t d_sizeof(struct d_compiler *compiler, const struct d_type *type);
/* Looks in unnamed members too, and adds their offsets. */
bool d_member_find(struct d_compiler *compiler, const struct d_type *type, const char *name,
		   struct d_member *member);

static inline bool d_is_integer(const struct d_type *type)
{
	return type->kind == D_INTEGER || type->kind == D_ENUM;
}

static inline bool d_is_scalar(const struct d_type *type)
{
	return d_is_integer(type) || type->kind == D_POINTER;
}

/* Whether a value is a word. Any other is handled by its address. */
static inline bool d_is_word(const struct d_type *type)
{
	return d_is_scalar(type) || (type->kind == D_FLOAT && type->size <= sizeof(uint64_t));
}

static inline bool d_is_record(const struct d_type *type)
{
	return type->kind == D_STRUCT || type->kind == D_UNION;
}

/* Pointers, arrays and strings: those that have a `target`. */
static inline bool d_points(const struct d_type *type)
{
	return type->kind == D_POINTER || type->kind == D_ARRAY || type->kind == D_STRING;
}

/* Strings, and pointers to and arrays of characters. */
static inline bool d_is_textual(const struct d_type *type)
{
	return d_points(type) && type->target->is_character;
}

/* Integers are the same if they have the same size and sign. */
bool d_same_type(const struct d_type *left, const struct d_type *right);
/* C's integer promotion, and its usual arithmetic conversions. */
const struct d_type *d_promoted(struct d_compiler *compiler, const struct d_type *type);
const struct d_type *d_common_type(struct d_compiler *compiler, const struct d_type *left,
				   const struct d_type *right);
