/* Precedence climbing, from the table of operators. */
#include <stdlib.h>
#include <string.h>

#include "base/table.h"
#include "base/text.h"
#include "filter/caret.h"
#include "filter/check.h"
#include "filter/parse_path.h"

struct parser {
	struct lexer lexer;
	enum filter_subject subject;
	struct filter *filter;
	struct table mentions; /* the first node to name each path, by its text */
	int depth;
};

static struct node *parse_expression(struct parser *parser, int lowest);
static struct node *parse_operand(struct parser *parser);

/* For the current token. The filter owns it. */
static struct node *create_node(struct parser *parser)
{
	const struct token *token = &parser->lexer.token;
	struct node *node = malloc(sizeof(*node));

	if (!node || list_append(&parser->filter->nodes, node, parser->lexer.err)) {
		free(node);
		(void)error_no_memory(parser->lexer.err);
		return NULL;
	}
	*node = (struct node){ .kind = token->kind,
			       .position = token->start - parser->lexer.text,
			       .height = 1,
			       .weight = 1,
			       .value = token->value };
	return node;
}

static struct node *refuse_nesting(const struct parser *parser, const char *fault)
{
	lexer_fail(&parser->lexer, fault, "the expression is nested more than %d deep",
		   FILTER_MAX_NESTING);
	return NULL;
}

/* Adds an operator's last operand, which is NULL after an error. */
static struct node *complete(const struct parser *parser, struct node *node, struct node *operand)
{
	if (!operand)
		return NULL;
	node_attach(node, operand);
	node_fold(node);
	if (node->height - 1 > FILTER_MAX_NESTING)
		return refuse_nesting(parser, parser->lexer.text + node->position);
	return node;
}

static int parse_field(struct parser *parser, struct node *node)
{
	struct field_path *path = parse_path(&parser->lexer, parser->subject, PATH_NESTED);
	struct list *paths = &parser->filter->paths;
	const struct node *earlier;
	struct bytes key;

	if (!path)
		return -1;
	key = text_bytes(path->text);
	earlier = table_find(&parser->mentions, key);
	node->value = earlier ? earlier->value : paths->count;
	if (earlier || list_append(paths, path, parser->lexer.err)) {
		field_path_free(path);
		return earlier ? 0 : -1;
	}
	return table_add(&parser->mentions, key, node, parser->lexer.err);
}

static struct node *parse_leaf(struct parser *parser)
{
	struct lexer *lexer = &parser->lexer;
	struct node *node = create_node(parser);

	if (!node)
		return NULL;
	if (node->kind == TOKEN_NAME)
		return parse_field(parser, node) ? NULL : node;
	if (node->kind == TOKEN_STRING)
		node->stars = token_split_string(&lexer->token, &node->pieces);
	return buffer_check(&node->pieces, lexer->err) || lexer_advance(lexer) ? NULL : node;
}

static struct node *parse_group(struct parser *parser)
{
	struct lexer *lexer = &parser->lexer;
	const char *open = lexer->token.start;
	struct node *node = lexer_advance(lexer) ? NULL : parse_expression(parser, 1);

	if (!node)
		return NULL;
	if (lexer->token.kind == TOKEN_CLOSE)
		return lexer_advance(lexer) ? NULL : node;
	if (lexer->token.kind == TOKEN_END)
		lexer_fail(lexer, open, "this parenthesis is not closed");
	else
		lexer_expected(lexer, "an operator or `)`");
	return NULL;
}

static struct node *parse_unary(struct parser *parser)
{
	struct node *node = create_node(parser);

	if (!node || lexer_advance(&parser->lexer))
		return NULL;
	return complete(parser, node, parse_operand(parser));
}

static struct node *parse_operand(struct parser *parser)
{
	enum token_kind kind = parser->lexer.token.kind;
	struct node *node;

	if (kind == TOKEN_NAME || kind == TOKEN_INTEGER || kind == TOKEN_FLOAT ||
	    kind == TOKEN_STRING)
		return parse_leaf(parser);
	if (kind != TOKEN_OPEN && operators[kind].family != OPERATOR_UNARY) {
		lexer_expected(&parser->lexer, "a field, a number or a string");
		return NULL;
	}
	if (++parser->depth > FILTER_MAX_NESTING)
		return refuse_nesting(parser, parser->lexer.token.start);
	node = kind == TOKEN_OPEN ? parse_group(parser) : parse_unary(parser);
	parser->depth--;
	return node;
}

static struct node *parse_binary(struct parser *parser, struct node *left)
{
	enum token_kind kind = parser->lexer.token.kind;
	struct node *node = left;

	if (kind != left->kind || operators[kind].family != OPERATOR_LOGICAL) {
		node = create_node(parser);
		if (!node)
			return NULL;
		node_attach(node, left);
	}
	if (lexer_advance(&parser->lexer))
		return NULL;
	return complete(parser, node, parse_expression(parser, operators[kind].precedence + 1));
}

/* Takes the operators whose precedence is `lowest` or higher. */
static struct node *parse_expression(struct parser *parser, int lowest)
{
	const struct token *token = &parser->lexer.token;
	struct node *node = parse_operand(parser);

	while (node && operators[token->kind].precedence >= lowest)
		node = parse_binary(parser, node);
	if (node && (token->kind == TOKEN_PLUS || token->kind == TOKEN_MINUS ||
		     token->kind == TOKEN_ARITHMETIC)) {
		lexer_fail(&parser->lexer, token->start,
			   "the arithmetic operator `%c` is not supported", *token->start);
		return NULL;
	}
	return node;
}

static int parse_whole(struct parser *parser, const char *text, struct error *err)
{
	struct typing typing = { 0 };

	if (lexer_start(&parser->lexer, text, err))
		return -1;
	parser->filter->root = parse_expression(parser, 1);
	if (!parser->filter->root)
		return -1;
	if (parser->lexer.token.kind != TOKEN_END)
		return lexer_expected(&parser->lexer, "an operator");
	if (!check_types(parser->filter, &typing, err))
		return 0;
	error_add_caret(err, parser->lexer.text, parser->lexer.text + typing.fault);
	return -1;
}

struct filter *filter_parse(const char *text, enum filter_subject subject, struct error *err)
{
	struct parser parser = { .subject = subject, .filter = calloc(1, sizeof(struct filter)) };
	int result = parser.filter ? parse_whole(&parser, text, err) : error_no_memory(err);

	table_release(&parser.mentions, NULL);
	if (!result)
		return parser.filter;
	filter_free(parser.filter);
	return NULL;
}

const struct list *filter_paths(const struct filter *filter)
{
	return &filter->paths;
}

void filter_free(struct filter *filter)
{
	struct field_path *path;
	struct node *node;

	if (!filter)
		return;
	list_for_each(node, &filter->nodes)
		node_free(node);
	list_for_each(path, &filter->paths)
		field_path_free(path);
	list_release(&filter->nodes, NULL);
	list_release(&filter->paths, NULL);
	free(filter);
}
