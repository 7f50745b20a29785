#include "dlang/check/check.h"
#include "dlang/parse/grammar.h"
#include "dlang/types.h"

static const struct {
	const char *sign;
	int precedence;
	const char *assigning; /* or NULL */
} binary_operators[] = {
	{ "||", 1 },	    { "^^", 2 },	{ "&&", 3 },	   { "|", 4, "|=" },
	{ "^", 5, "^=" },   { "&", 6, "&=" },	{ "==", 7 },	   { "!=", 7 },
	{ "<", 8 },	    { ">", 8 },		{ "<=", 8 },	   { ">=", 8 },
	{ "<<", 9, "<<=" }, { ">>", 9, ">>=" }, { "+", 10, "+=" }, { "-", 10, "-=" },
	{ "*", 11, "*=" },  { "/", 11, "/=" },	{ "%", 11, "%=" },
};

static const char *const prefix_operators[] = {
	"++", "--", "&", "*", "+", "-", "~", "!", "stringof"
};

static struct d_node *parse_unary(struct d_lexer *lexer);

struct d_node *d_node(struct d_lexer *lexer, enum d_node_kind kind)
{
	struct d_node *node = d_new(lexer->compiler, struct d_node);

	*node = (struct d_node){ .kind = kind, .position = lexer->position, .text = "" };
	return node;
}

/* Up to `closing`, which it takes. */
static const struct d_node *parse_list(struct d_lexer *lexer, const char *closing)
{
	const struct d_node *first = NULL, **end = &first;
	unsigned count = 0;

	if (d_accept(lexer, closing))
		return NULL;
	do {
		struct d_node *item = d_parse_assignment(lexer);

		*end = item;
		end = &item->next;
		if (++count > D_MAX_ARGUMENTS)
			d_fail(lexer->compiler, "D_PROTO_LEN", "there are more than %d arguments",
			       D_MAX_ARGUMENTS);
	} while (d_accept(lexer, ","));
	d_expect(lexer, closing);
	return first;
}

static struct d_node *parse_name(struct d_lexer *lexer)
{
	struct d_node *node = d_node(lexer, D_NODE_NAME);

	if (d_is(lexer, "for") || d_is(lexer, "while") || d_is(lexer, "do"))
		d_fail(lexer->compiler, "D_SYNTAX", "syntax error near \"%s\": D has no loops",
		       lexer->token.text);
	if (d_accept(lexer, "self"))
		node->number = D_SCOPE_THREAD;
	else if (d_accept(lexer, "this"))
		node->number = D_SCOPE_CLAUSE;
	else if (lexer->token.kind != D_TOKEN_WORD || d_is_keyword(lexer->token.text))
		d_unexpected(lexer, "an expression");
	if (node->number != D_SCOPE_GLOBAL)
		d_expect(lexer, "->");
	node->text = d_expect_name(lexer, true);
	return node;
}

static struct d_node *parse_offsetof(struct d_lexer *lexer)
{
	struct d_node *node = d_node(lexer, D_NODE_OFFSETOF);

	d_expect(lexer, "(");
	node->type = d_parse_type(lexer);
	d_expect(lexer, ",");
	node->text = d_expect_name(lexer, true);
	d_expect(lexer, ")");
	return node;
}

static struct d_node *parse_xlate(struct d_lexer *lexer)
{
	struct d_node *node = d_node(lexer, D_NODE_XLATE);

	d_expect(lexer, "<");
	node->type = d_parse_type(lexer);
	d_expect(lexer, ">");
	d_expect(lexer, "(");
	node->left = d_parse_expression(lexer);
	d_expect(lexer, ")");
	return node;
}

/* Strings that follow each other are one, as in C. */
static const char *parse_strings(struct d_lexer *lexer)
{
	struct buffer joined = { 0 };
	const char *text;

	for (; lexer->token.kind == D_TOKEN_STRING; d_advance(lexer))
		buffer_puts(&joined, lexer->token.text);
	text = d_copy_buffer(lexer->compiler, &joined);
	return text ? text : "";
}

static struct d_node *parse_primary(struct d_lexer *lexer)
{
	struct d_token token = lexer->token;
	struct d_node *node;

	if (d_accept(lexer, "offsetof") || d_accept(lexer, "__builtin_offsetof"))
		return parse_offsetof(lexer);
	if (d_accept(lexer, "xlate"))
		return parse_xlate(lexer);
	if (token.kind == D_TOKEN_STRING) {
		node = d_node(lexer, D_NODE_STRING);
		node->text = parse_strings(lexer);
		return node;
	}
	if (token.kind != D_TOKEN_NUMBER && token.kind != D_TOKEN_AGGREGATION)
		return parse_name(lexer);
	node = d_node(lexer, token.kind == D_TOKEN_NUMBER ? D_NODE_NUMBER : D_NODE_AGGREGATION);
	node->text = token.text;
	node->number = token.number;
	node->type = token.type;
	d_advance(lexer);
	return node;
}

static struct d_node *wrap(struct d_lexer *lexer, enum d_node_kind kind, const struct d_node *left)
{
	struct d_node *node = d_node(lexer, kind);

	node->left = left;
	node->text = lexer->token.text;
	d_advance(lexer);
	return node;
}

static struct d_node *parse_suffixes(struct d_lexer *lexer, struct d_node *node)
{
	for (;;) {
		if (d_is(lexer, "(")) {
			node = wrap(lexer, D_NODE_CALL, node);
			node->right = parse_list(lexer, ")");
		} else if (d_is(lexer, "[")) {
			node = wrap(lexer, D_NODE_INDEX, node);
			if (d_is(lexer, "]"))
				d_unexpected(lexer, "an expression");
			node->right = parse_list(lexer, "]");
		} else if (d_is(lexer, ".") || d_is(lexer, "->")) {
			node = wrap(lexer, d_is(lexer, ".") ? D_NODE_DOT : D_NODE_ARROW, node);
			node->text = d_expect_name(lexer, true);
		} else if (d_is(lexer, "++") || d_is(lexer, "--")) {
			node = wrap(lexer, D_NODE_POSTFIX, node);
		} else {
			return node;
		}
	}
}

/* After the opening parenthesis. With `sizing`, a type is the end of that sizeof. */
static struct d_node *parse_parenthesis(struct d_lexer *lexer, struct d_node *sizing)
{
	struct d_node *node;

	if (!d_is_at_type(lexer)) {
		node = d_parse_expression(lexer);
		d_expect(lexer, ")");
		return parse_suffixes(lexer, node);
	}
	node = sizing ? sizing : d_node(lexer, D_NODE_CAST);
	node->type = d_parse_type(lexer);
	d_expect(lexer, ")");
	if (!sizing)
		node->left = parse_unary(lexer);
	return sizing ? NULL : node;
}

static struct d_node *parse_operand(struct d_lexer *lexer)
{
	struct d_node *node;

	for (size_t i = 0; i < ARRAY_SIZE(prefix_operators); i++) {
		if (d_is(lexer, prefix_operators[i])) {
			node = wrap(lexer, D_NODE_PREFIX, NULL);
			node->left = parse_unary(lexer);
			return node;
		}
	}
	if (d_is(lexer, "sizeof")) {
		node = wrap(lexer, D_NODE_SIZEOF, NULL);
		node->left =
			d_accept(lexer, "(") ? parse_parenthesis(lexer, node) : parse_unary(lexer);
		return node;
	}
	if (d_accept(lexer, "("))
		return parse_parenthesis(lexer, NULL);
	return parse_suffixes(lexer, parse_primary(lexer));
}

static struct d_node *nested(struct d_lexer *lexer, struct d_node *(*parse)(struct d_lexer *))
{
	struct d_node *node;

	if (!d_enter(lexer->compiler))
		return d_node(lexer, D_NODE_STRING);
	node = parse(lexer);
	d_leave(lexer->compiler);
	return node;
}

static struct d_node *parse_unary(struct d_lexer *lexer)
{
	return nested(lexer, parse_operand);
}

/* Of the current token, or 0. */
static int precedence(const struct d_lexer *lexer)
{
	if (d_is(lexer, "/") && d_ends_predicate(lexer))
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(binary_operators); i++) {
		if (d_is(lexer, binary_operators[i].sign))
			return binary_operators[i].precedence;
	}
	return 0;
}

static struct d_node *parse_binary(struct d_lexer *lexer, int lowest)
{
	struct d_node *node = parse_unary(lexer);

	for (int found; (found = precedence(lexer)) >= lowest;) {
		node = wrap(lexer, D_NODE_BINARY, node);
		node->right = parse_binary(lexer, found + 1);
	}
	return node;
}

static struct d_node *parse_choice(struct d_lexer *lexer)
{
	struct d_node *condition = parse_binary(lexer, 1), *node;

	if (!d_is(lexer, "?"))
		return condition;
	node = wrap(lexer, D_NODE_CHOICE, NULL);
	node->condition = condition;
	node->left = nested(lexer, d_parse_expression);
	d_expect(lexer, ":");
	node->right = nested(lexer, parse_choice);
	return node;
}

struct d_node *d_parse_assignment(struct d_lexer *lexer)
{
	struct d_node *node = parse_choice(lexer);
	const char *sign = d_is(lexer, "=") ? "=" : NULL;

	for (size_t i = 0; !sign && i < ARRAY_SIZE(binary_operators); i++) {
		if (binary_operators[i].assigning && d_is(lexer, binary_operators[i].assigning))
			sign = binary_operators[i].sign;
	}
	if (!sign)
		return node;
	node = wrap(lexer, D_NODE_ASSIGN, node);
	node->text = sign;
	node->right = nested(lexer, d_parse_assignment);
	return node;
}

struct d_node *d_parse_expression(struct d_lexer *lexer)
{
	struct d_node *node = d_parse_assignment(lexer);

	while (d_is(lexer, ",")) {
		node = wrap(lexer, D_NODE_BINARY, node);
		node->right = d_parse_assignment(lexer);
	}
	return node;
}

bool d_parse_constant(struct d_lexer *lexer, int64_t *value)
{
	return d_check_constant(lexer->compiler, parse_choice(lexer), value);
}
