#include <string.h>

#include "dlang/check/parts.h"

/* The left of an assignment. A variable that it is the first to name is made of `new_type`. */
static struct d_value check_place(struct d_compiler *compiler, const struct d_node *node,
				  const char *sign, const struct d_type *new_type)
{
	struct d_value place;

	if (node->kind == D_NODE_NAME)
		place = d_check_name(compiler, node, NULL, new_type);
	else if (node->kind == D_NODE_INDEX && d_takes_keys(compiler, node->left))
		place = d_check_name(compiler, node->left, node->right, new_type);
	else
		place = d_check(compiler, node);
	if (place.form == D_FORM_MEMORY && place.is_writable)
		return place;
	if (place.form == D_FORM_MEMORY || node->kind == D_NODE_NAME)
		d_fail(compiler, "D_OP_WRITE",
		       "operator %s can only be applied to a writable variable", sign);
	d_fail(compiler, "D_OP_LVAL", "operator %s requires something that can be assigned to",
	       sign);
	return d_zero(compiler);
}

static const struct d_type *variable_type(struct d_compiler *compiler, struct d_value value)
{
	if (value.type->kind == D_ARRAY && !d_is_textual(value.type))
		return d_pointer(compiler, value.type->target);
	return value.type;
}

static struct d_value assign(struct d_compiler *compiler, const struct d_node *node)
{
	struct d_value value = d_evaluate(compiler, node->right), place;

	if (value.type->kind == D_VOID || value.type->kind == D_OPAQUE ||
	    value.type->kind == D_FUNCTION)
		d_fail(compiler, value.type->kind == D_VOID ? "D_OP_VFPTR" : "D_OP_DYN",
		       "operator = cannot be applied to a value of type %s", value.type->name);
	place = check_place(compiler, node->left, "=", variable_type(compiler, value));
	if (place.type->kind == D_ARRAY && !d_is_textual(place.type))
		d_fail(compiler, "D_OP_ARRFUN", "operator = cannot be applied to an array");
	if (!d_suits(place.type, value) && !(place.key && d_is_null(value)))
		d_fail(compiler, "D_OP_INCOMPAT",
		       "operands have incompatible types: \"%s\" = \"%s\"", place.type->name,
		       value.type->name);
	return compiler->failed ? value : d_write(compiler, place, value);
}

/* `place = place SIGN value`, where the place is found once. Gives what it held, or now holds. */
static struct d_value update(struct d_compiler *compiler, struct d_value place, const char *sign,
			     struct d_value value, bool gives_old)
{
	const struct d_step *setup = NULL;
	struct d_value old;

	if (!d_is_scalar(place.type))
		d_fail(compiler, "D_OP_SCALAR",
		       "only an integer or a pointer can be changed by %s, not %s", sign,
		       place.type->name);
	if (d_points(value.type) && value.type->target->kind == D_VOID)
		d_fail(compiler, "D_OP_VFPTR",
		       "operator %s= cannot be applied to a pointer to void", sign);
	if (!d_is_integer(value.type))
		d_fail(compiler, "D_OP_INCOMPAT",
		       "operands have incompatible types: \"%s\" %s= \"%s\"", place.type->name,
		       sign, value.type->name);
	if (compiler->failed)
		return value;
	value.step = d_keep(compiler, value.step, &setup);
	place = d_pin(compiler, place, &setup);
	old = d_read(compiler, place);
	if (gives_old)
		old.step = d_keep(compiler, old.step, &setup);
	value = d_write(compiler, place, d_operate(compiler, sign, old, value));
	return d_after(compiler, setup, gives_old ? d_after(compiler, value.step, old) : value);
}

struct d_value d_check_assignment(struct d_compiler *compiler, const struct d_node *node)
{
	const struct d_node *target = node->left;
	struct d_value value;

	while (target->kind == D_NODE_INDEX)
		target = target->left;
	if (target->kind == D_NODE_AGGREGATION)
		d_fail(compiler, "D_AGG_FUNC",
		       "%s can only be assigned an aggregating function, in a statement of its own",
		       target->text);
	if (!strcmp(node->text, "="))
		return assign(compiler, node);
	value = d_evaluate(compiler, node->right);
	return update(compiler,
		      check_place(compiler, node->left, d_text(compiler, "%s=", node->text),
				  d_basic(compiler, D_TYPE_LONG)),
		      node->text, value, false);
}

struct d_value d_check_step(struct d_compiler *compiler, const struct d_node *node)
{
	return update(compiler,
		      check_place(compiler, node->left, node->text, d_basic(compiler, D_TYPE_LONG)),
		      node->text + 1, d_plain(d_basic(compiler, D_TYPE_INT), d_number(compiler, 1)),
		      node->kind == D_NODE_POSTFIX);
}
