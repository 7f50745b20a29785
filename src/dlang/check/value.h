/* What an expression stands for once it is checked, and how that is read and written. */
#pragma once

#include "dlang/body.h"
#include "dlang/parse/syntax.h"
#include "dlang/types.h"

enum d_form {
	D_FORM_PLAIN,	    /* `step` gives the word, or the address of what is not one */
	D_FORM_MEMORY,	    /* `step` gives the address */
	D_FORM_TRANSLATION, /* `step` gives the input of `translator` */
	D_FORM_AGGREGATION  /* `symbol`; it has no value */
};

struct d_value {
	enum d_form form;
	const struct d_type *type;
	const struct d_step *step;

	bool is_writable;
	bool is_variable; /* a whole one */
	bool may_be_null; /* of a string */
	uint8_t bit_shift, bits;
	/* In a dynamic variable: the address to write to, which makes the variable exist. */
	const struct d_step *made;
	const struct d_step *key; /* if it is a whole dynamic variable */

	const char *literal; /* the text of a string constant */
	struct d_symbol *symbol;
	struct d_translator *translator;
	/* Of a stack or a symbol, as in its d_datum. */
	uint16_t action;
	uint64_t argument;
};

/* An inline's or a translator's parameter. */
struct d_binding {
	const char *name;
	struct d_value value;
	const struct d_binding *next;
};

static inline struct d_value d_plain(const struct d_type *type, const struct d_step *step)
{
	return (struct d_value){ D_FORM_PLAIN, type, step };
}

static inline struct d_value d_memory(const struct d_type *type, const struct d_step *address)
{
	return (struct d_value){ D_FORM_MEMORY, type, address, .is_writable = true };
}

/* What the checker gives after a failure. */
struct d_value d_zero(struct d_compiler *compiler);
struct d_value d_void(struct d_compiler *compiler, const struct d_step *step);
/* The same value, no longer writable, after `setup`, which may be NULL. */
struct d_value d_after(struct d_compiler *compiler, const struct d_step *setup,
		       struct d_value value);

static inline bool d_is_constant(struct d_value value)
{
	return value.form == D_FORM_PLAIN && d_is_integer(value.type) && d_is_number(value.step);
}

static inline bool d_is_null(struct d_value value)
{
	return d_is_constant(value) && !value.step->number;
}

/* Reads memory and makes translations; an aggregation stays what it is, of a type of its own. */
struct d_value d_read(struct d_compiler *compiler, struct d_value value);
/* Whether a value that has been read can be assigned to, or passed as, that type. */
bool d_suits(const struct d_type *type, struct d_value value);
/* The step for a value that suits the type. */
const struct d_step *d_convert(struct d_compiler *compiler, const struct d_type *type,
			       struct d_value value);
/* Copies a value that suits the type to an address. */
const struct d_step *d_put(struct d_compiler *compiler, const struct d_step *address,
			   const struct d_type *type, struct d_value value);
/* Assigns to writable memory, and gives the value assigned. */
struct d_value d_write(struct d_compiler *compiler, struct d_value place, struct d_value value);
/* The same place, for use more than once after `*setup`. */
struct d_value d_pin(struct d_compiler *compiler, struct d_value place,
		     const struct d_step **setup);
/* A part of a structure, an array or a string, or of what a pointer points to. */
struct d_value d_part(struct d_compiler *compiler, struct d_value whole, const struct d_type *type,
		      const struct d_step *offset);
struct d_value d_member(struct d_compiler *compiler, struct d_value whole,
			const struct d_member *member);
