#include <string.h>

#include "dlang/check/parts.h"

static const struct operation {
	const char *sign;
	enum {
		ARITHMETIC,
		SHIFT,
		DIVISION,
		COMPARISON
	} kind;
	uint8_t code, signed_code;
} operators[] = {
	{ "+", ARITHMETIC, BPF_ADD, BPF_ADD },	{ "-", ARITHMETIC, BPF_SUB, BPF_SUB },
	{ "*", ARITHMETIC, BPF_MUL, BPF_MUL },	{ "&", ARITHMETIC, BPF_AND, BPF_AND },
	{ "|", ARITHMETIC, BPF_OR, BPF_OR },	{ "^", ARITHMETIC, BPF_XOR, BPF_XOR },
	{ "<<", SHIFT, BPF_LSH, BPF_LSH },	{ ">>", SHIFT, BPF_RSH, BPF_ARSH },
	{ "/", DIVISION, BPF_DIV, BPF_DIV },	{ "%", DIVISION, BPF_MOD, BPF_MOD },
	{ "==", COMPARISON, BPF_JEQ, BPF_JEQ }, { "!=", COMPARISON, BPF_JNE, BPF_JNE },
	{ "<", COMPARISON, BPF_JLT, BPF_JSLT }, { "<=", COMPARISON, BPF_JLE, BPF_JSLE },
	{ ">", COMPARISON, BPF_JGT, BPF_JSGT }, { ">=", COMPARISON, BPF_JGE, BPF_JSGE },
};

static struct d_value incompatible(struct d_compiler *compiler, const char *sign,
				   struct d_value left, struct d_value right)
{
	bool has_float = left.type->kind == D_FLOAT || right.type->kind == D_FLOAT;

	d_fail(compiler, "D_OP_INCOMPAT", "operands have incompatible types: \"%s\" %s \"%s\"%s",
	       left.type->name, sign, right.type->name,
	       has_float ? "; D computes only on integers, so cast to one" : "");
	return d_zero(compiler);
}

static struct d_value truth(struct d_compiler *compiler, const struct d_step *step)
{
	return d_plain(d_basic(compiler, D_TYPE_INT), step);
}

static const struct d_step *is_not_zero(struct d_compiler *compiler, const struct d_step *step)
{
	return d_compare(compiler, BPF_JNE, step, d_number(compiler, 0));
}

static const struct d_step *divide(struct d_compiler *compiler, int code, bool is_signed,
				   const struct d_step *left, const struct d_step *right)
{
	if (d_is_number(right) && !right->number) {
		d_fail(compiler, "D_DIV_ZERO", "the expression divides by zero");
		return right;
	}
	if (d_is_number(right) && !is_signed)
		return d_alu(compiler, code, left, right);
	/* The lowest number over -1 would trap. */
	if (d_is_number(left) && d_is_number(right) && right->number != UINT64_MAX)
		return d_number(
			compiler,
			code == BPF_DIV
				? (uint64_t)((int64_t)left->number / (int64_t)right->number)
				: (uint64_t)((int64_t)left->number % (int64_t)right->number));
	if (d_is_number(right) && right->number == UINT64_MAX)
		return d_alu_with(compiler, BPF_MUL, left, code == BPF_DIV ? UINT64_MAX : 0);
	return d_call(compiler, D_DIVIDE, left, right,
		      d_number(compiler, (is_signed ? D_DIVISION_SIGNED : 0) |
						 (code == BPF_MOD ? D_DIVISION_REMAINDER : 0)));
}

/* To the type that an operator works on: a signed one holds every operand as it is. */
static const struct d_step *widen(struct d_compiler *compiler, const struct d_type *type,
				  struct d_value value)
{
	return type->is_signed ? value.step : d_convert(compiler, type, value);
}

static struct d_value operate_on_integers(struct d_compiler *compiler, const struct operation *op,
					  struct d_value left, struct d_value right)
{
	const struct d_type *type = op->kind == SHIFT
					    ? d_promoted(compiler, left.type)
					    : d_common_type(compiler, left.type, right.type);
	const struct d_step *first = widen(compiler, type, left);
	const struct d_step *second = op->kind == SHIFT ? right.step : widen(compiler, type, right);
	int code = type->is_signed ? op->signed_code : op->code;
	const struct d_step *result;

	if (op->kind == COMPARISON)
		return truth(compiler, d_compare(compiler, code, first, second));
	result = op->kind == DIVISION ? divide(compiler, code, type->is_signed, first, second)
				      : d_alu(compiler, code, first, second);
	if (!type->is_signed)
		return d_plain(type, d_extend(compiler, result, type));
	/* C leaves the overflow of an int undefined. DTrace keeps 64 bits, and scripts rely on it.
	 */
	if (d_is_number(result) && d_extend(compiler, result, type)->number != result->number)
		type = d_basic(compiler, D_TYPE_LONG);
	return d_plain(type, result);
}

static const struct d_type *decayed(struct d_compiler *compiler, const struct d_type *type)
{
	return type->kind == D_ARRAY ? d_pointer(compiler, type->target) : type;
}

static struct d_value compare(struct d_compiler *compiler, const struct operation *op,
			      struct d_value left, struct d_value right)
{
	const struct d_type *string = d_basic(compiler, D_TYPE_STRING);

	if (left.type->kind == D_STRING || right.type->kind == D_STRING) {
		if (!d_suits(string, left) || !d_suits(string, right))
			return incompatible(compiler, op->sign, left, right);
		return truth(compiler, d_compare(compiler, op->signed_code,
						 d_call(compiler, D_COMPARE, left.step, right.step),
						 d_number(compiler, 0)));
	}
	if (!(d_points(left.type) && d_suits(decayed(compiler, left.type), right)) &&
	    !(d_points(right.type) && d_is_null(left)))
		return incompatible(compiler, op->sign, left, right);
	return truth(compiler, d_compare(compiler, op->code, left.step, right.step));
}

static struct d_value operate_on_pointers(struct d_compiler *compiler, const struct operation *op,
					  struct d_value left, struct d_value right)
{
	struct d_value pointer = d_points(left.type) ? left : right;
	uint32_t size = d_points(pointer.type) ? d_sizeof(compiler, pointer.type->target) : 0;
	struct d_value *count = d_points(left.type) ? &right : &left;
	bool is_difference = op->code == BPF_SUB && d_points(left.type) && d_points(right.type);

	if (size && is_difference && d_same_type(left.type->target, right.type->target))
		return d_plain(d_basic(compiler, D_TYPE_LONG),
			       divide(compiler, BPF_DIV, true,
				      d_alu(compiler, BPF_SUB, left.step, right.step),
				      d_number(compiler, size)));
	if (!size || !d_is_integer(count->type) || (op->code == BPF_SUB && count == &left))
		return incompatible(compiler, op->sign, left, right);
	count->step = d_alu_with(compiler, BPF_MUL, count->step, size);
	return d_plain(decayed(compiler, pointer.type),
		       d_alu(compiler, op->code, left.step, right.step));
}

struct d_value d_operate(struct d_compiler *compiler, const char *sign, struct d_value left,
			 struct d_value right)
{
	const struct operation *op = operators;

	while (op < operators + ARRAY_SIZE(operators) - 1 && strcmp(op->sign, sign) != 0)
		op++;
	if (d_is_integer(left.type) && d_is_integer(right.type))
		return operate_on_integers(compiler, op, left, right);
	if (op->kind == COMPARISON)
		return compare(compiler, op, left, right);
	if (op->code == BPF_ADD || op->code == BPF_SUB)
		return operate_on_pointers(compiler, op, left, right);
	d_fail(compiler, "D_OP_INT", "operator %s requires integers, not %s", sign,
	       (d_is_integer(left.type) ? right : left).type->name);
	return d_zero(compiler);
}

static struct d_value check_logic(struct d_compiler *compiler, const struct d_node *node)
{
	const char *what = d_text(compiler, "an operand of %s", node->text);
	const struct d_step *left = d_condition(compiler, node->left, "D_OP_SCALAR", what);
	const struct d_step *right =
		is_not_zero(compiler, d_condition(compiler, node->right, "D_OP_SCALAR", what));

	if (node->text[0] == '&')
		return truth(compiler, d_choose(compiler, left, right, d_number(compiler, 0)));
	if (node->text[0] == '|')
		return truth(compiler, d_choose(compiler, left, d_number(compiler, 1), right));
	return truth(compiler, d_compare(compiler, BPF_JNE, is_not_zero(compiler, left), right));
}

struct d_value d_check_binary(struct d_compiler *compiler, const struct d_node *node)
{
	struct d_value left;

	if (!strcmp(node->text, "&&") || !strcmp(node->text, "||") || !strcmp(node->text, "^^"))
		return check_logic(compiler, node);
	left = d_evaluate(compiler, node->left);
	if (node->text[0] == ',')
		return d_after(compiler, left.step, d_evaluate(compiler, node->right));
	return d_operate(compiler, node->text, left, d_evaluate(compiler, node->right));
}

static const struct d_type *type_of_either(struct d_compiler *compiler, struct d_value yes,
					   struct d_value no)
{
	const struct d_type *string = d_basic(compiler, D_TYPE_STRING);

	if (d_is_integer(yes.type) && d_is_integer(no.type))
		return d_common_type(compiler, yes.type, no.type);
	if (yes.type->kind == D_STRING || no.type->kind == D_STRING)
		return d_suits(string, yes) && d_suits(string, no) ? string : NULL;
	if (d_is_null(yes) && d_points(no.type))
		return decayed(compiler, no.type);
	return d_suits(decayed(compiler, yes.type), no) ? decayed(compiler, yes.type) : NULL;
}

struct d_value d_check_choice(struct d_compiler *compiler, const struct d_node *node)
{
	const struct d_step *condition =
		d_condition(compiler, node->condition, "D_OP_SCALAR", "the condition of ?:");
	struct d_value yes = d_evaluate(compiler, node->left),
		       no = d_evaluate(compiler, node->right);
	const struct d_type *type = type_of_either(compiler, yes, no);
	struct d_value value;

	if (yes.type->kind == D_VOID || no.type->kind == D_VOID || yes.action || no.action)
		d_fail(compiler, "D_OP_ACT", "an action cannot be an operand of ?:; use if");
	if (!type)
		return incompatible(compiler, ":", yes, no);
	value = d_plain(type, d_choose(compiler, condition, widen(compiler, type, yes),
				       widen(compiler, type, no)));
	value.may_be_null = yes.may_be_null || no.may_be_null || d_is_null(yes) || d_is_null(no);
	return value;
}

static struct d_value take_address(struct d_compiler *compiler, struct d_value value)
{
	if (value.is_variable || value.form == D_FORM_AGGREGATION)
		d_fail(compiler, "D_ADDROF_VAR", "cannot take the address of a D variable");
	if (value.form != D_FORM_MEMORY)
		d_fail(compiler, "D_ADDROF_LVAL", "the operand of & has no address");
	if (value.bits)
		d_fail(compiler, "D_ADDROF_BITFIELD", "cannot take the address of a bit-field");
	return d_plain(d_pointer(compiler, value.type), value.made ? value.made : value.step);
}

static struct d_value dereference(struct d_compiler *compiler, struct d_value value)
{
	if (!d_points(value.type))
		d_fail(compiler, "D_DEREF_NONPTR", "cannot dereference %s: it is not a pointer",
		       value.type->name);
	else if (value.type->target->kind == D_VOID)
		d_fail(compiler, "D_DEREF_VOID", "cannot dereference a pointer to void");
	else if (value.type->target->kind == D_FUNCTION)
		d_fail(compiler, "D_DEREF_FUNC", "cannot dereference a pointer to a function");
	if (compiler->failed)
		return value;
	if (value.form != D_FORM_TRANSLATION)
		return d_part(compiler, value, value.type->target, d_number(compiler, 0));
	value.type = value.type->target;
	return value;
}

static struct d_value as_string(struct d_compiler *compiler, struct d_value value)
{
	if (!d_is_scalar(value.type) && !d_points(value.type))
		d_fail(compiler, "D_STRINGOF_TYPE", "cannot apply stringof to %s",
		       value.type->name);
	return d_plain(d_basic(compiler, D_TYPE_STRING), value.step);
}

struct d_value d_check_prefix(struct d_compiler *compiler, const struct d_node *node)
{
	char sign = node->text[0];
	struct d_value value;

	if (node->text[1] == sign)
		return d_check_step(compiler, node);
	if (sign == '!')
		return truth(compiler, d_compare(compiler, BPF_JEQ,
						 d_condition(compiler, node->left, "D_OP_SCALAR",
							     "the operand of !"),
						 d_number(compiler, 0)));
	value = d_check(compiler, node->left);
	if (sign == '&')
		return take_address(compiler, value);
	if (sign == '*')
		return dereference(compiler, value);
	value = d_read(compiler, value);
	if (sign == 's')
		return as_string(compiler, value);
	if (!d_is_integer(value.type))
		d_fail(compiler, sign == '~' ? "D_OP_INT" : "D_OP_ARITH",
		       "operator %c requires an integer, not %s", sign, value.type->name);
	if (sign == '~')
		return d_operate(compiler, "^", value,
				 truth(compiler, d_number(compiler, UINT64_MAX)));
	return d_operate(compiler, node->text, d_zero(compiler), value);
}
