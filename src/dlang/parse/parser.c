/* Programs, clauses and statements. */
#include "dlang/parse/parser.h"

#include <dtrace.h>
#include <string.h>

#include "dlang/kernel_types.h"
#include "dlang/parse/grammar.h"
#include "dlang/parse/macros.h"
#include "dlang/types.h"

#define DESCRIPTION_PARTS 4

static const struct d_node *parse_block(struct d_lexer *lexer);
static struct d_node *parse_statement(struct d_lexer *lexer);

static const struct d_node *parse_branch(struct d_lexer *lexer)
{
	const struct d_node *branch;

	if (!d_enter(lexer->compiler))
		return NULL;
	branch = d_accept(lexer, "{") ? parse_block(lexer) : parse_statement(lexer);
	d_leave(lexer->compiler);
	return branch;
}

/* NULL if it is empty. */
static struct d_node *parse_statement(struct d_lexer *lexer)
{
	struct d_node *node;

	if (d_accept(lexer, ";"))
		return NULL;
	if (d_is(lexer, "if")) {
		node = d_node(lexer, D_NODE_IF);
		d_advance(lexer);
		d_expect(lexer, "(");
		node->condition = d_parse_expression(lexer);
		d_expect(lexer, ")");
		node->left = parse_branch(lexer);
		if (d_accept(lexer, "else"))
			node->right = parse_branch(lexer);
		return node;
	}
	node = d_parse_expression(lexer);
	if (!d_is(lexer, "}"))
		d_expect(lexer, ";");
	return node;
}

/* After its opening brace. */
static const struct d_node *parse_block(struct d_lexer *lexer)
{
	const struct d_node *first = NULL, **end = &first;

	while (!lexer->compiler->failed && !d_accept(lexer, "}")) {
		struct d_node *statement = parse_statement(lexer);

		if (statement) {
			*end = statement;
			end = &statement->next;
		}
	}
	return first;
}

static struct d_description parse_description(struct d_lexer *lexer)
{
	const char *text = d_take_description(lexer),
		   *parts[DESCRIPTION_PARTS] = { "", "", "", "" };
	int part = lexer->source->last_part == DTRACE_PROBESPEC_NONE ? DTRACE_PROBESPEC_NAME
								     : lexer->source->last_part;
	const char *end = text + strlen(text), *start;

	for (; part >= 0; part--, end = start - 1) {
		start = memrchr(text, ':', (size_t)(end - text));
		start = start ? start + 1 : text;
		parts[part] = d_text(lexer->compiler, "%.*s", (int)(end - start), start);
		if (start == text)
			break;
	}
	if (part < 0)
		d_fail(lexer->compiler, "D_PDESC_INVAL",
		       "invalid probe description \"%s\": it has too many parts", text);
	return (struct d_description){ parts[0], parts[1], parts[2], parts[3] };
}

static struct d_node *parse_clause(struct d_lexer *lexer)
{
	struct d_node *node = d_node(lexer, D_NODE_CLAUSE);
	struct buffer descriptions = { 0 };

	do {
		struct d_description description = parse_description(lexer);

		buffer_append(&descriptions, &description, sizeof(description));
		node->number++;
	} while (d_accept(lexer, ","));
	node->descriptions = d_copy_buffer(lexer->compiler, &descriptions);
	if (d_accept(lexer, "/")) {
		node->condition = d_parse_expression(lexer);
		d_expect(lexer, "/");
	}
	/* Only the last clause can do without braces. */
	if (lexer->token.kind != D_TOKEN_END) {
		d_expect(lexer, "{");
		node->left = parse_block(lexer);
	}
	return node;
}

static bool is_at_declaration(struct d_lexer *lexer)
{
	struct bytes description = d_peek_description(lexer);
	const char *word = lexer->token.text,
		   *after = (const char *)description.data + strlen(word);

	if (lexer->token.kind != D_TOKEN_WORD || memchr(description.data, ':', description.size))
		return false;
	if (description.size > strlen(word) && *after != '*')
		return false;
	if (d_is(lexer, "provider"))
		d_fail(lexer->compiler, "D_PROV_BADNAME",
		       "provider definitions are not supported: use <sillage/trace.h> or <sys/sdt.h>");
	return d_is(lexer, "inline") || d_is(lexer, "translator") ||
	       d_starts_type(lexer->compiler, word, true);
}

static const struct d_node *parse_program(struct d_lexer *lexer)
{
	const struct d_node *first = NULL, **end = &first;

	while (lexer->token.kind != D_TOKEN_END && !lexer->compiler->failed) {
		struct d_node *node;

		lexer->attributes = (struct d_attributes){ 0 };
		if (d_accept(lexer, ";"))
			continue;
		node = is_at_declaration(lexer) ? d_parse_declaration(lexer) : parse_clause(lexer);
		if (node) {
			*end = node;
			end = &node->next;
		}
	}
	return lexer->compiler->failed ? NULL : first;
}

const struct d_node *d_parse(struct d_compiler *compiler, const struct d_source *source)
{
	const struct d_node *program;
	struct d_lexer lexer;

	d_lexer_init(&lexer, compiler, source, 1);
	if (lexer.token.kind == D_TOKEN_END && !(compiler->host->flags & DTRACE_C_EMPTY))
		d_fail(compiler, "D_EMPTY", "the D program is empty");
	program = parse_program(&lexer);
	d_macros_finish(&lexer);
	return program;
}

void d_parse_library(struct d_compiler *compiler, const char *text)
{
	struct d_source source = { .text = { text, strlen(text) } };
	struct d_lexer lexer;

	d_lexer_init(&lexer, compiler, &source, 0);
	parse_program(&lexer);
}

const struct d_type *d_parse_type_text(struct d_compiler *compiler, const char *text)
{
	struct d_source source = { .text = { text, strlen(text) } };
	const struct d_type *type;
	struct d_lexer lexer;

	d_lexer_init(&lexer, compiler, &source, 0);
	/* Here the name can only be a type's, so the kernel is worth asking. */
	if (lexer.token.kind == D_TOKEN_WORD && !d_is_at_type(&lexer) &&
	    !d_symbol_find(compiler, lexer.token.text) &&
	    (type = d_kernel_typedef(compiler, lexer.token.text)))
		d_symbol_add(compiler, D_SYMBOL_TYPE, lexer.token.text, type);
	type = d_parse_type(&lexer);
	if (lexer.token.kind != D_TOKEN_END)
		d_unexpected(&lexer, NULL);
	return type;
}
