#include "dlang/check/value.h"

#include "dlang/check/parts.h"

struct d_value d_zero(struct d_compiler *compiler)
{
	return d_plain(d_basic(compiler, D_TYPE_INT), d_number(compiler, 0));
}

struct d_value d_void(struct d_compiler *compiler, const struct d_step *step)
{
	return d_plain(d_basic(compiler, D_TYPE_VOID), step);
}

struct d_value d_after(struct d_compiler *compiler, const struct d_step *setup,
		       struct d_value value)
{
	value.step = d_then(compiler, setup, value.step);
	value.is_writable = false;
	value.made = value.key = NULL;
	return value;
}

static const struct d_step *take_bits(struct d_compiler *compiler, struct d_value place,
				      const struct d_step *word, unsigned shift)
{
	word = d_alu_with(compiler, BPF_LSH, word, 64 - place.bits - shift);
	return d_alu_with(compiler, place.type->is_signed ? BPF_ARSH : BPF_RSH, word,
			  64 - place.bits);
}

struct d_value d_read(struct d_compiler *compiler, struct d_value value)
{
	const struct d_step *step = value.step;

	if (value.form == D_FORM_TRANSLATION)
		return d_translate_whole(compiler, value);
	if (value.form != D_FORM_MEMORY)
		return value;
	if (d_is_word(value.type))
		step = d_load(compiler, step, value.type);
	if (value.bits)
		step = take_bits(compiler, value, step, value.bit_shift);
	return d_plain(value.type, step);
}

static bool are_alike(const struct d_type *left, const struct d_type *right)
{
	return left->kind == D_VOID || right->kind == D_VOID || d_same_type(left, right) ||
	       (d_is_integer(left) && d_is_integer(right) && left->size == right->size);
}

bool d_suits(const struct d_type *type, struct d_value value)
{
	if (d_is_integer(type))
		return d_is_integer(value.type);
	if (d_is_textual(type) && d_is_textual(value.type))
		return true;
	if (type->kind == D_POINTER && d_points(value.type))
		return are_alike(type->target, value.type->target);
	if (type->kind == D_POINTER || type->kind == D_STRING)
		return d_is_null(value);
	return type->kind != D_VOID && type->kind != D_OPAQUE && d_same_type(type, value.type);
}

const struct d_step *d_convert(struct d_compiler *compiler, const struct d_type *type,
			       struct d_value value)
{
	return d_is_integer(type) ? d_extend(compiler, value.step, type) : value.step;
}

const struct d_step *d_put(struct d_compiler *compiler, const struct d_step *address,
			   const struct d_type *type, struct d_value value)
{
	const struct d_step *size = d_number(compiler, d_sizeof(compiler, type));

	if (d_is_word(type))
		return d_store(compiler, address, type->size, value.step);
	if (d_is_textual(type) && !(type->kind == D_ARRAY && d_same_type(type, value.type)))
		return d_call(compiler, D_COPY_STRING, address, value.step, size);
	return d_call(compiler, D_COPY, address, value.step, size);
}

static const struct d_step *write_bits(struct d_compiler *compiler, struct d_value place,
				       const struct d_step *word)
{
	uint64_t mask = UINT64_MAX >> (64 - place.bits) << place.bit_shift;
	const struct d_step *setup = NULL;
	const struct d_step *address = d_keep(compiler, place.step, &setup);
	const struct d_step *others =
		d_alu_with(compiler, BPF_AND, d_load(compiler, address, place.type), ~mask);

	word = d_alu_with(compiler, BPF_AND, d_alu_with(compiler, BPF_LSH, word, place.bit_shift),
			  mask);
	return d_then(compiler, setup,
		      d_store(compiler, address, place.type->size,
			      d_alu(compiler, BPF_OR, others, word)));
}

struct d_value d_write(struct d_compiler *compiler, struct d_value place, struct d_value value)
{
	bool may_be_null = value.may_be_null || d_is_null(value);
	const struct d_step *setup = NULL, *write;

	value.step = d_convert(compiler, place.type, value);
	if (place.bits)
		value.step = take_bits(compiler, place, value.step, 0);
	value.step = d_keep(compiler, value.step, &setup);
	if (place.key)
		place = d_pin(compiler, place, &setup);
	place.step = place.made ? place.made : place.step;
	write = place.bits ? write_bits(compiler, place, value.step)
			   : d_put(compiler, place.step, place.type, value);
	/* Zero frees a dynamic variable. In any other, a NULL string is an empty one. */
	if (place.key && (d_is_word(place.type) || may_be_null))
		write = d_choose(compiler, value.step, write,
				 d_call(compiler, D_VARIABLE_REMOVE, place.key));
	else if (!d_is_word(place.type) && may_be_null)
		write = d_choose(compiler, value.step, write,
				 d_store(compiler, place.step, 1, d_number(compiler, 0)));
	value = d_plain(place.type, d_then(compiler, d_then(compiler, setup, write), value.step));
	value.may_be_null = may_be_null;
	return value;
}

struct d_value d_pin(struct d_compiler *compiler, struct d_value place, const struct d_step **setup)
{
	if (place.key)
		return d_dynamic(compiler, place.type, d_keep(compiler, place.key, setup));
	place.step = d_keep(compiler, place.made ? place.made : place.step, setup);
	place.made = NULL;
	return place;
}

struct d_value d_part(struct d_compiler *compiler, struct d_value whole, const struct d_type *type,
		      const struct d_step *offset)
{
	struct d_value part;

	if (whole.type->kind == D_POINTER)
		return d_memory(type,
				d_alu(compiler, BPF_ADD, d_read(compiler, whole).step, offset));
	part = d_memory(type, d_alu(compiler, BPF_ADD, whole.step, offset));
	part.is_writable = whole.is_writable;
	if (whole.made)
		part.made = d_alu(compiler, BPF_ADD, whole.made, offset);
	return part;
}

struct d_value d_member(struct d_compiler *compiler, struct d_value whole,
			const struct d_member *member)
{
	struct d_value part =
		d_part(compiler, whole, member->type, d_number(compiler, member->offset));

	part.bit_shift = member->bit_shift;
	part.bits = member->bits;
	return part;
}
