#include "filter/check.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

#define INTEGERS (1U << TYPE_UNKNOWN | 1U << TYPE_INTEGER)
#define NUMBERS (INTEGERS | 1U << TYPE_FLOAT32 | 1U << TYPE_FLOAT64)
#define COMPARABLE (NUMBERS | 1U << TYPE_TEXT | 1U << TYPE_PATTERN)

struct checker {
	const struct filter *filter;
	struct typing *typing;
	struct error *err;
};

struct phrase {
	char text[128];
};

static const char *const type_names[] = {
	[TYPE_UNKNOWN] = "a field", [TYPE_INTEGER] = "an integer", [TYPE_FLOAT32] = "a float",
	[TYPE_FLOAT64] = "a float", [TYPE_TEXT] = "a string",	   [TYPE_PATTERN] = "a string",
	[TYPE_ARRAY] = "an array",
};

static enum value_type type_at(const struct field_location *location)
{
	const struct sillage_field *field = location->field;

	assert(field);
	if (field_is_text(field))
		return TYPE_TEXT;
	if (field->shape != SILLAGE_SHAPE_SCALAR && !location->is_element)
		return TYPE_ARRAY;
	if (field->type == SILLAGE_TYPE_FLOAT)
		return field->size == 4 ? TYPE_FLOAT32 : TYPE_FLOAT64;
	return TYPE_INTEGER;
}

enum value_type type_of(const struct typing *typing, const struct node *node)
{
	enum value_type type;

	switch (node->kind) {
	case TOKEN_NAME:
		return typing->locations ? type_at(&typing->locations[node->value]) : TYPE_UNKNOWN;
	case TOKEN_FLOAT:
		return TYPE_FLOAT64;
	case TOKEN_STRING:
		return node->stars ? TYPE_PATTERN : TYPE_TEXT;
	case TOKEN_PLUS:
	case TOKEN_MINUS:
		type = type_of(typing, node->first);
		return type == TYPE_UNKNOWN ? TYPE_INTEGER : type; /* some number, at any rate */
	default:
		return TYPE_INTEGER;
	}
}

static struct phrase describe(const struct checker *checker, const struct node *node)
{
	const char *type = type_names[type_of(checker->typing, node)];
	struct phrase phrase;

	if (node->kind == TOKEN_NAME) {
		const struct field_path *path = checker->filter->paths.items[node->value];

		snprintf(phrase.text, sizeof(phrase.text), "`%.100s` (%s)", path->text, type);
	} else {
		snprintf(phrase.text, sizeof(phrase.text), "%s", type);
	}
	return phrase;
}

static bool has_type(const struct checker *checker, const struct node *node, unsigned types)
{
	return types & 1U << type_of(checker->typing, node);
}

static unsigned operand_types(enum token_kind kind)
{
	enum operator_family family = operators[kind].family;

	if (family == OPERATOR_SHIFT || family == OPERATOR_BITWISE || kind == TOKEN_COMPLEMENT)
		return INTEGERS;
	return family == OPERATOR_COMPARISON ? COMPARABLE : NUMBERS;
}

static int check_comparison(const struct checker *checker, const struct node *node)
{
	enum value_type left = type_of(checker->typing, node->first);
	enum value_type right = type_of(checker->typing, node->last);
	int patterns = (left == TYPE_PATTERN) + (right == TYPE_PATTERN);

	checker->typing->fault = node->position;
	checker->typing->calls_helpers |= left != TYPE_INTEGER || right != TYPE_INTEGER;
	if (patterns == 2)
		return error_set(checker->err, EINVAL, "two strings with `*` cannot be compared");
	if (patterns && node->kind != TOKEN_EQUAL && node->kind != TOKEN_NOT_EQUAL)
		return error_set(checker->err, EINVAL,
				 "a string with `*` takes only `==` and `!=`");
	if (left != TYPE_UNKNOWN && right != TYPE_UNKNOWN &&
	    type_is_text(left) != type_is_text(right))
		return error_set(checker->err, EINVAL, "%s cannot be compared with %s",
				 describe(checker, node->first).text,
				 describe(checker, node->last).text);
	return 0;
}

static int check_node(const struct checker *checker, const struct node *node)
{
	for (const struct node *operand = node->first; operand; operand = operand->next) {
		if (check_node(checker, operand))
			return -1;
		checker->typing->fault = operand->position;
		if (!has_type(checker, operand, operand_types(node->kind)))
			return error_set(checker->err, EINVAL, "`%s` does not apply to %s",
					 operators[node->kind].text,
					 describe(checker, operand).text);
	}
	if (operators[node->kind].family == OPERATOR_COMPARISON)
		return check_comparison(checker, node);
	return 0;
}

int check_types(const struct filter *filter, struct typing *typing, struct error *err)
{
	const struct checker checker = { filter, typing, err };

	if (check_node(&checker, filter->root))
		return -1;
	typing->fault = filter->root->position;
	if (!has_type(&checker, filter->root, NUMBERS))
		return error_set(err, EINVAL, "%s is neither true nor false",
				 describe(&checker, filter->root).text);
	return 0;
}

int check_class(const struct filter *filter, const struct sillage_class *class,
		struct typing *typing, struct error *err)
{
	int result = 0;

	*typing = (struct typing){ calloc(filter->paths.count + 1, sizeof(*typing->locations)) };
	if (!typing->locations)
		return error_no_memory(err);
	for (size_t i = 0; i < filter->paths.count && !result; i++)
		result = field_locate(filter->paths.items[i], class, &typing->locations[i], err);
	if (!result && !check_types(filter, typing, err))
		return 0;
	free(typing->locations);
	typing->locations = NULL;
	return -1;
}

int filter_check(const struct filter *filter, const struct sillage_class *class, struct error *err)
{
	struct typing typing;

	if (check_class(filter, class, &typing, err))
		return -1;
	free(typing.locations);
	return 0;
}
