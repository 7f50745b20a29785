#include <string.h>

#include "dlang/check/check.h"
#include "dlang/check/parts.h"

static struct d_value check_string(struct d_compiler *compiler, const char *text)
{
	struct d_value value =
		d_plain(d_basic(compiler, D_TYPE_STRING),
			d_reserve_constant(compiler, (struct bytes){ text, strlen(text) + 1 }));

	value.literal = text;
	return value;
}

static struct d_value check_aggregation(struct d_compiler *compiler, const struct d_node *node)
{
	struct d_value value = d_zero(compiler);

	value.form = D_FORM_AGGREGATION;
	value.type = d_type_create(compiler, D_OPAQUE, "aggregation");
	value.symbol = d_symbol_find(compiler, node->text);
	if (!value.symbol)
		d_fail(compiler, "D_IDENT_UNDEF",
		       "failed to resolve %s: no earlier statement aggregates into it", node->text);
	return value;
}

/* An index that is only known when the clause runs is checked then. */
static const struct d_step *within_bounds(struct d_compiler *compiler, const struct d_type *array,
					  const struct d_step *index)
{
	const struct d_step *setup = NULL;

	/* Structures end in arrays of one element or none that are longer. */
	if (array->kind != D_ARRAY || array->length <= 1)
		return index;
	if (d_is_number(index) && index->number >= array->length)
		d_fail(compiler, "D_ARR_BOUNDS", "index %lld is outside the bounds of %s",
		       (long long)index->number, array->name);
	index = d_keep(compiler, index, &setup);
	return d_then(
		compiler, setup,
		d_choose(compiler,
			 d_compare(compiler, BPF_JLT, index, d_number(compiler, array->length)),
			 index,
			 d_call(compiler, D_FAIL, d_number(compiler, D_FAULT_OPERATION), index)));
}

static struct d_value check_index(struct d_compiler *compiler, const struct d_node *node)
{
	struct d_value whole, index;
	uint32_t size;

	if (d_takes_keys(compiler, node->left))
		return d_check_name(compiler, node->left, node->right, NULL);
	whole = d_check(compiler, node->left);
	index = d_evaluate(compiler, node->right);
	if (node->right->next)
		d_fail(compiler, "D_ARR_BADREF", "only an associative array takes several keys");
	if (!d_points(whole.type) || !d_is_integer(index.type)) {
		d_fail(compiler, "D_OP_INCOMPAT",
		       "operands have incompatible types: \"%s\"[\"%s\"]", whole.type->name,
		       index.type->name);
		return d_zero(compiler);
	}
	size = d_sizeof(compiler, whole.type->target);
	if (!size)
		d_fail(compiler, "D_OP_INCOMPAT", "%s cannot be indexed: its elements have no size",
		       whole.type->name);
	return d_part(compiler, whole, whole.type->target,
		      d_alu_with(compiler, BPF_MUL, within_bounds(compiler, whole.type, index.step),
				 size));
}

static bool find_member(struct d_compiler *compiler, const struct d_type *type, const char *name,
			struct d_member *member)
{
	if (!d_complete(compiler, type))
		d_fail(compiler, "D_OP_INCOMPLETE", "%s has not been defined", type->name);
	else if (!d_member_find(compiler, type, name, member))
		d_fail(compiler, "D_TYPE_MEMBER", "%s is not a member of %s", name, type->name);
	return !compiler->failed;
}

static bool is_args(const struct d_node *node)
{
	return node->kind == D_NODE_NAME && node->number == D_SCOPE_GLOBAL &&
	       !strcmp(node->text, "args");
}

static struct d_value check_member(struct d_compiler *compiler, const struct d_node *node)
{
	const char *sign = node->kind == D_NODE_DOT ? "." : "->";
	struct d_value whole = d_zero(compiler);
	const struct d_type *record;
	struct d_member member;

	if (is_args(node->left)) {
		if (!d_find_field(compiler, node->text, &whole))
			d_fail(compiler, "D_TYPE_MEMBER",
			       "%s is not a field of every probe of the clause", node->text);
		return whole;
	}
	whole = d_check(compiler, node->left);
	record = node->kind == D_NODE_DOT ? whole.type : whole.type->target;
	if (node->kind == D_NODE_ARROW && whole.type->kind != D_POINTER &&
	    whole.type->kind != D_ARRAY)
		d_fail(compiler, "D_OP_PTR", "operator -> must be applied to a pointer, not to %s",
		       whole.type->name);
	else if (!d_is_record(record))
		d_fail(compiler, "D_OP_SOU",
		       "operator %s must be applied to a struct or union, not to %s", sign,
		       whole.type->name);
	if (compiler->failed || !find_member(compiler, record, node->text, &member))
		return d_zero(compiler);
	if (whole.form == D_FORM_TRANSLATION)
		return d_translate_member(compiler, whole, &member);
	if (record->origin->kernel_id && !strcmp(record->origin->name, "struct task_struct"))
		compiler->body->clause.needs_kernel = true;
	return d_member(compiler, whole, &member);
}

/* Towards zero, with integer operations on its bits. What does not fit is the nearest that does. */
static const struct d_step *truncate_float(struct d_compiler *compiler, struct d_value value)
{
	unsigned spare = 64 - 8 * value.type->size, exponent_bits = spare ? 8 : 11;
	const struct d_step *setup = NULL, *power, *digits, *size;
	const struct d_step *bits =
		d_keep(compiler, d_alu_with(compiler, BPF_LSH, value.step, spare), &setup);

	power = d_alu_with(compiler, BPF_RSH, d_alu_with(compiler, BPF_LSH, bits, 1),
			   64 - exponent_bits);
	power = d_keep(compiler,
		       d_alu_with(compiler, BPF_SUB, power, (1U << (exponent_bits - 1)) - 1),
		       &setup);
	digits = d_alu_with(compiler, BPF_OR, d_alu_with(compiler, BPF_LSH, bits, exponent_bits),
			    1ULL << 63);
	size = d_choose(compiler, d_compare(compiler, BPF_JLT, power, d_number(compiler, 63)),
			d_alu(compiler, BPF_RSH, digits, d_alu_with(compiler, BPF_XOR, power, 63)),
			d_choose(compiler, d_alu_with(compiler, BPF_RSH, power, 63),
				 d_number(compiler, 0), d_number(compiler, INT64_MAX)));
	return d_then(
		compiler, setup,
		d_alu(compiler, BPF_MUL, size,
		      d_alu_with(compiler, BPF_OR, d_alu_with(compiler, BPF_ARSH, bits, 63), 1)));
}

static struct d_value check_cast(struct d_compiler *compiler, const struct d_node *node)
{
	const struct d_type *type = node->type;
	struct d_value value = d_check(compiler, node->left);
	bool is_translation = value.form == D_FORM_TRANSLATION;

	if (d_same_type(type, value.type) && (is_translation || d_is_record(type)))
		return value;
	value = d_read(compiler, value);
	if (type->kind == D_VOID)
		return d_void(compiler, value.step);
	if (d_is_integer(type) && value.type->kind == D_FLOAT && d_is_word(value.type))
		value = d_plain(d_basic(compiler, D_TYPE_LONG), truncate_float(compiler, value));
	if (is_translation ||
	    !(d_same_type(type, value.type) || ((d_is_scalar(type) || d_points(type)) &&
						(d_is_scalar(value.type) || d_points(value.type)))))
		d_fail(compiler, "D_CAST_INVAL", "invalid cast expression: \"%s\" to \"%s\"",
		       value.type->name, type->name);
	return d_plain(type, d_convert(compiler, type, value));
}

static struct d_value size_value(struct d_compiler *compiler, uint64_t size)
{
	return d_plain(d_typedef_find(compiler, "size_t") ?: d_basic(compiler, D_TYPE_ULONG),
		       d_number(compiler, size));
}

static struct d_value check_sizeof(struct d_compiler *compiler, const struct d_node *node)
{
	struct d_value value =
		node->left ? d_check(compiler, node->left) : d_plain(node->type, NULL);
	uint32_t size = value.literal ? (uint32_t)strlen(value.literal) + 1
				      : d_sizeof(compiler, value.type);

	if (value.bits)
		d_fail(compiler, "D_SIZEOF_BITFIELD", "cannot apply sizeof to a bit-field");
	if (!size)
		d_fail(compiler, "D_SIZEOF_TYPE", "cannot apply sizeof to %s: it has no size",
		       value.type->name);
	return size_value(compiler, size);
}

static struct d_value check_offsetof(struct d_compiler *compiler, const struct d_node *node)
{
	struct d_member member = { 0 };

	if (!d_is_record(node->type) || !d_complete(compiler, node->type))
		d_fail(compiler, "D_OFFSETOF_TYPE",
		       "offsetof needs a complete struct or union, not %s", node->type->name);
	else if (!d_member_find(compiler, node->type, node->text, &member))
		d_fail(compiler, "D_UNKNOWN", "%s is not a member of %s", node->text,
		       node->type->name);
	if (member.bits)
		d_fail(compiler, "D_OFFSETOF_BITFIELD", "cannot take the offset of bit-field %s",
		       node->text);
	return size_value(compiler, member.offset);
}

static struct d_value check_node(struct d_compiler *compiler, const struct d_node *node)
{
	switch (node->kind) {
	case D_NODE_NUMBER:
		return d_plain(node->type,
			       d_extend(compiler, d_number(compiler, node->number), node->type));
	case D_NODE_STRING:
		return check_string(compiler, node->text);
	case D_NODE_NAME:
		return d_check_name(compiler, node, NULL, NULL);
	case D_NODE_AGGREGATION:
		return check_aggregation(compiler, node);
	case D_NODE_CALL:
		return d_check_call(compiler, node);
	case D_NODE_INDEX:
		return check_index(compiler, node);
	case D_NODE_DOT:
	case D_NODE_ARROW:
		return check_member(compiler, node);
	case D_NODE_PREFIX:
		return d_check_prefix(compiler, node);
	case D_NODE_POSTFIX:
		return d_check_step(compiler, node);
	case D_NODE_BINARY:
		return d_check_binary(compiler, node);
	case D_NODE_ASSIGN:
		return d_check_assignment(compiler, node);
	case D_NODE_CHOICE:
		return d_check_choice(compiler, node);
	case D_NODE_CAST:
		return check_cast(compiler, node);
	case D_NODE_SIZEOF:
		return check_sizeof(compiler, node);
	case D_NODE_OFFSETOF:
		return check_offsetof(compiler, node);
	default:
		return d_translation(compiler, node->type, d_evaluate(compiler, node->left));
	}
}

struct d_value d_check(struct d_compiler *compiler, const struct d_node *node)
{
	struct d_position outer = compiler->position;
	struct d_value value;

	if (!d_enter(compiler))
		return d_zero(compiler);
	d_move_to(compiler, node->position);
	value = check_node(compiler, node);
	compiler->position = outer;
	d_leave(compiler);
	return compiler->failed ? d_zero(compiler) : value;
}

struct d_value d_evaluate(struct d_compiler *compiler, const struct d_node *node)
{
	return d_read(compiler, d_check(compiler, node));
}

struct d_values d_evaluate_all(struct d_compiler *compiler, const struct d_node *first)
{
	struct d_values values = { 0 };
	size_t count = 0;

	for (const struct d_node *node = first; node; node = node->next)
		count++;
	values.items = d_allocate(compiler, count * sizeof(*values.items));
	for (const struct d_node *node = first; node && values.items; node = node->next)
		values.items[values.count++] = d_evaluate(compiler, node);
	return values;
}

const struct d_step *d_condition(struct d_compiler *compiler, const struct d_node *node,
				 const char *tag, const char *what)
{
	struct d_value value = d_evaluate(compiler, node);

	if (!d_is_scalar(value.type))
		d_fail(compiler, tag, "%s must be an integer or a pointer, not %s%s", what,
		       value.type->name,
		       value.type->kind == D_STRING ? ": compare it with \"\"" : "");
	return value.step;
}

bool d_check_constant(struct d_compiler *compiler, const struct d_node *node, int64_t *value)
{
	struct d_value checked = d_evaluate(compiler, node);

	if (compiler->failed || !d_is_constant(checked))
		return false;
	*value = (int64_t)checked.step->number;
	return true;
}
