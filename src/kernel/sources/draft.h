/*
 * The fields of an event while a source puts them together. Running out of memory is remembered,
 * and what is returned then is harmless: build the whole thing, then finish it.
 */
#pragma once

#include "base/arena.h"
#include "base/buffer.h"
#include "kernel/event.h"

/* The registers of x86-64 in struct pt_regs, in words. Other processors' headers lack them. */
enum pt_register {
	PT_R15,
	PT_R14,
	PT_R13,
	PT_R12,
	PT_BP,
	PT_BX,
	PT_R11,
	PT_R10,
	PT_R9,
	PT_R8,
	PT_AX,
	PT_CX,
	PT_DX,
	PT_SI,
	PT_DI,
	PT_ORIG_AX,
	PT_IP,
	PT_CS,
	PT_FLAGS,
	PT_SP
};

struct draft_field {
	struct sillage_field field;
	struct kernel_fetch fetch;
};

struct draft {
	struct arena *arena; /* takes all that the event points to */
	struct buffer fields;
	bool failed;
};

static inline size_t draft_count(const struct draft *draft)
{
	return draft->fields.size / sizeof(struct draft_field);
}

static inline struct draft_field *draft_at(const struct draft *draft, size_t index)
{
	return (struct draft_field *)draft->fields.data + index;
}

/* Zeroed, or NULL. */
void *draft_alloc(struct draft *draft, size_t size);
const char *draft_text(struct draft *draft, const char *format, ...) PRINTF_LIKE(2, 3);
/* Valid until the next field is added; NULL if none has that name. */
struct draft_field *draft_find(const struct draft *draft, const char *name);
void draft_add(struct draft *draft, struct sillage_field field, const struct kernel_value *value);
/* For data in the memory of the process. */
void draft_add_user(struct draft *draft, struct sillage_field field,
		    const struct kernel_value *address);
/* Adds a field just before the one named, which must exist. */
void draft_insert(struct draft *draft, const char *before, struct sillage_field field,
		  const struct kernel_value *value);
/* Makes an event whose sites are copies of these, all with the same fetches; empties the draft. */
int draft_finish(struct draft *draft, const char *name, const struct kernel_site *sites,
		 size_t site_count, struct kernel_event *event, struct error *err);

static inline struct sillage_field field_integer(const char *name, size_t size, bool is_signed)
{
	return (struct sillage_field){ name, SILLAGE_SHAPE_SCALAR,
				       is_signed ? SILLAGE_TYPE_SIGNED : SILLAGE_TYPE_UNSIGNED,
				       size };
}

static inline struct sillage_field field_address(const char *name)
{
	return (struct sillage_field){ name, SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_UNSIGNED, 8,
				       SILLAGE_FIELD_HEX };
}

static inline struct sillage_field field_string(const char *name)
{
	return (struct sillage_field){ name, SILLAGE_SHAPE_STRING, SILLAGE_TYPE_TEXT, 1 };
}

static inline bool is_integer_size(int64_t size)
{
	return size == 1 || size == 2 || size == 4 || size == 8;
}

const struct kernel_value *draft_value(struct draft *draft, struct kernel_value value);

#define value_of(draft, ...) draft_value(draft, (struct kernel_value){ __VA_ARGS__ })
#define value_constant(draft, constant) value_of(draft, KERNEL_CONSTANT, .number = (constant))
#define value_register(draft, word) value_of(draft, KERNEL_REGISTER, .number = 8 * (int64_t)(word))
#define value_cast(draft, size, is_signed, value) \
	value_of(draft, KERNEL_CAST, size, is_signed, .left = (value))
#define value_pair(draft, operation, a, b) value_of(draft, operation, .left = (a), .right = (b))
/* `value OP constant` */
#define value_with(draft, operation, value, constant) \
	value_pair(draft, operation, value, value_constant(draft, constant))
#define value_choose(draft, test, yes, no) \
	value_of(draft, KERNEL_CHOOSE, .condition = (test), .left = (yes), .right = (no))
