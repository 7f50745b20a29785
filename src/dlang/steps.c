#include "dlang/steps.h"

/* The emitter recurses, and a level of D can be a few of steps. */
#define MAX_DEPTH (8 * D_MAX_NESTING)

static const struct d_step zero = { .operation = D_STEP_NUMBER };

static const struct d_step *make(struct d_compiler *compiler, struct d_step model)
{
	struct d_step *step;

	model.weight = 1;
	for (size_t i = 0; i < D_MAX_OPERANDS && model.operands[i]; i++) {
		model.weight += model.operands[i]->weight;
		model.depth = MAX(model.depth, model.operands[i]->depth + 1);
	}
	if (model.weight > INT16_MAX || model.depth > MAX_DEPTH)
		d_fail(compiler, "D_CG_EXPR", "the expression is too large: divide it");
	if (!d_enter(compiler))
		return &zero;
	d_leave(compiler);
	step = d_allocate(compiler, sizeof(*step));
	if (!step)
		return &zero;
	*step = model;
	return step;
}

const struct d_step *d_number(struct d_compiler *compiler, uint64_t number)
{
	return number ? make(compiler, (struct d_step){ D_STEP_NUMBER, .number = number }) : &zero;
}

const struct d_step *d_address(struct d_compiler *compiler, enum d_area area, uint32_t offset,
			       uint32_t size)
{
	return make(compiler,
		    (struct d_step){ D_STEP_ADDRESS, area, .size = size, .number = offset });
}

const struct d_step *d_span(struct d_compiler *compiler, const struct d_step *address,
			    uint32_t size)
{
	return make(compiler, (struct d_step){ D_STEP_SPAN, address->code, .size = size,
					       .number = address->number });
}

const struct d_step *d_load(struct d_compiler *compiler, const struct d_step *address,
			    const struct d_type *type)
{
	return make(compiler, (struct d_step){ D_STEP_LOAD, .is_signed = type->is_signed,
					       .size = type->size, .operands = { address } });
}

const struct d_step *d_store(struct d_compiler *compiler, const struct d_step *address,
			     uint32_t size, const struct d_step *value)
{
	return make(compiler,
		    (struct d_step){ D_STEP_STORE, .size = size, .operands = { address, value } });
}

/* Whether every value that the step can have is one of the type's. */
static bool fits(const struct d_step *value, const struct d_type *type)
{
	if (type->size == sizeof(uint64_t) || value->operation == D_STEP_COMPARE)
		return true;
	if (value->operation != D_STEP_LOAD && value->operation != D_STEP_EXTEND)
		return false;
	return value->is_signed == type->is_signed ? value->size <= type->size
						   : type->is_signed && value->size < type->size;
}

const struct d_step *d_extend(struct d_compiler *compiler, const struct d_step *value,
			      const struct d_type *type)
{
	unsigned spare = 64 - 8 * type->size;

	if (fits(value, type))
		return value;
	if (!d_is_number(value))
		return make(compiler, (struct d_step){ D_STEP_EXTEND, .is_signed = type->is_signed,
						       .size = type->size, .operands = { value } });
	return d_number(compiler, type->is_signed
					  ? (uint64_t)((int64_t)(value->number << spare) >> spare)
					  : value->number << spare >> spare);
}

const struct d_step *d_swap(struct d_compiler *compiler, const struct d_step *value, uint32_t size)
{
	return make(compiler, (struct d_step){ D_STEP_SWAP, .size = size, .operands = { value } });
}

static uint64_t fold(int code, uint64_t left, uint64_t right)
{
	switch (code) {
	case BPF_ADD:
		return left + right;
	case BPF_SUB:
		return left - right;
	case BPF_MUL:
		return left * right;
	case BPF_DIV:
		return right ? left / right : 0;
	case BPF_MOD:
		return right ? left % right : 0;
	case BPF_AND:
		return left & right;
	case BPF_OR:
		return left | right;
	case BPF_XOR:
		return left ^ right;
	case BPF_LSH:
		return left << (right & 63);
	case BPF_RSH:
		return left >> (right & 63);
	default:
		return (uint64_t)((int64_t)left >> (right & 63));
	}
}

const struct d_step *d_alu(struct d_compiler *compiler, int code, const struct d_step *left,
			   const struct d_step *right)
{
	bool is_shift = code == BPF_LSH || code == BPF_RSH || code == BPF_ARSH;

	if (d_is_number(left) && d_is_number(right))
		return d_number(compiler, fold(code, left->number, right->number));
	if (d_is_number(right) && is_shift)
		right = d_number(compiler, right->number & 63);
	if (d_is_number(right) && (is_shift || code == BPF_ADD) && !right->number)
		return left;
	/* Only an address that stays within its object is known to be the frame's. */
	if (d_is_number(right) && code == BPF_ADD && left->operation == D_STEP_ADDRESS &&
	    right->number <= left->size)
		return d_address(compiler, left->code, (uint32_t)(left->number + right->number),
				 left->size - (uint32_t)right->number);
	return make(compiler, (struct d_step){ D_STEP_ALU, code, .operands = { left, right } });
}

const struct d_step *d_alu_with(struct d_compiler *compiler, int code, const struct d_step *left,
				uint64_t right)
{
	return d_alu(compiler, code, left, d_number(compiler, right));
}

static bool holds(int code, uint64_t left, uint64_t right)
{
	bool is_signed =
		code == BPF_JSLT || code == BPF_JSLE || code == BPF_JSGT || code == BPF_JSGE;
	bool is_less = is_signed ? (int64_t)left < (int64_t)right : left < right;

	if (left == right)
		return code == BPF_JEQ || code == BPF_JLE || code == BPF_JGE || code == BPF_JSLE ||
		       code == BPF_JSGE;
	if (code == BPF_JEQ || code == BPF_JNE)
		return code == BPF_JNE;
	return is_less ==
	       (code == BPF_JLT || code == BPF_JLE || code == BPF_JSLT || code == BPF_JSLE);
}

const struct d_step *d_compare(struct d_compiler *compiler, int code, const struct d_step *left,
			       const struct d_step *right)
{
	if (d_is_number(left) && d_is_number(right))
		return d_number(compiler, holds(code, left->number, right->number));
	if (code == BPF_JNE && left->operation == D_STEP_COMPARE && right == &zero)
		return left;
	return make(compiler, (struct d_step){ D_STEP_COMPARE, code, .operands = { left, right } });
}

const struct d_step *d_choose(struct d_compiler *compiler, const struct d_step *condition,
			      const struct d_step *yes, const struct d_step *no)
{
	if (d_is_number(condition))
		return condition->number ? yes : no;
	return make(compiler, (struct d_step){ D_STEP_CHOOSE, .operands = { condition, yes, no } });
}

const struct d_step *d_then(struct d_compiler *compiler, const struct d_step *first,
			    const struct d_step *second)
{
	if (!first || d_is_number(first))
		return second;
	return make(compiler, (struct d_step){ D_STEP_THEN, .operands = { first, second } });
}

const struct d_step *d_call_with(struct d_compiler *compiler, enum d_routine routine,
				 const struct d_step *const operands[D_MAX_OPERANDS])
{
	struct d_step call = { D_STEP_CALL, routine };

	for (size_t i = 0; i < D_MAX_OPERANDS; i++)
		call.operands[i] = operands[i];
	return make(compiler, call);
}
