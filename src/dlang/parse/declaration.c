/* Declarations of variables, typedefs, inlines and translators. */
#include <string.h>

#include "dlang/check/check.h"
#include "dlang/parse/grammar.h"
#include "dlang/types.h"

#define MAX_TRANSLATORS 1024

struct d_symbol *d_declare(struct d_compiler *compiler, enum d_symbol_kind kind, const char *name,
			   const struct d_type *type)
{
	if (strchr(name, '`'))
		d_fail(compiler, "D_DECL_SCOPE", "%s may not be declared: it is the kernel's",
		       name);
	if (d_is_builtin(name))
		d_fail(compiler, "D_DECL_IDRED", "identifier redeclared: %s is part of D", name);
	if (d_symbol_find(compiler, name))
		d_fail(compiler, "D_DECL_IDRED", "identifier redeclared: %s", name);
	return d_symbol_add(compiler, kind, name, type);
}

/* Saying the same again is allowed, as headers do. */
static bool is_repeated(struct d_compiler *compiler, enum d_symbol_kind kind, const char *name,
			const struct d_declaration *declaration)
{
	const struct d_symbol *symbol = d_symbol_find(compiler, name);

	return symbol && symbol->kind == kind && symbol->type &&
	       d_same_type(symbol->type, declaration->type) &&
	       symbol->signature.count == declaration->keys.count;
}

static void declare_variable(struct d_compiler *compiler, const struct d_declaration *declaration)
{
	enum d_scope scope = declaration->storage == D_STORAGE_SELF   ? D_SCOPE_THREAD
			     : declaration->storage == D_STORAGE_THIS ? D_SCOPE_CLAUSE
								      : D_SCOPE_GLOBAL;
	const char *name = d_scoped_name(compiler, scope, declaration->name);
	struct d_symbol *symbol;

	if (declaration->lacks_length)
		d_fail(compiler, "D_DECL_ARRNULL",
		       "array %s needs a length or the types of its keys", name);
	if (scope == D_SCOPE_CLAUSE && declaration->keys.is_known)
		d_fail(compiler, "D_DECL_LOCASSC",
		       "an associative array may not be clause-local: %s", name);
	if (declaration->type->kind == D_VOID)
		d_fail(compiler, "D_DECL_VOIDOBJ", "%s may not be void", name);
	if (d_is_record(declaration->type) && !d_complete(compiler, declaration->type))
		d_fail(compiler, "D_DECL_INCOMPLETE", "%s has an incomplete type: %s", name,
		       declaration->type->name);
	if (is_repeated(compiler, D_SYMBOL_VARIABLE, name, declaration))
		return;
	symbol = d_declare(compiler, D_SYMBOL_VARIABLE, name, declaration->type);
	symbol->scope = scope;
	symbol->signature = declaration->keys;
	symbol->is_associative = declaration->keys.is_known;
}

static void declare(struct d_compiler *compiler, const struct d_declaration *declaration)
{
	const char *name = declaration->name;

	if (declaration->storage >= D_STORAGE_STATIC && declaration->type->kind != D_FUNCTION) {
		d_fail(compiler, "D_DECL_BADCLASS", "D has no static, register or auto variables");
	} else if (declaration->storage == D_STORAGE_TYPEDEF) {
		if (declaration->keys.is_known)
			d_fail(compiler, "D_DECL_DYNOBJ", "a type may not be an associative array");
		if (!is_repeated(compiler, D_SYMBOL_TYPE, name, declaration))
			d_declare(compiler, D_SYMBOL_TYPE, name,
				  d_alias(compiler, name, declaration->type));
	} else if (declaration->storage == D_STORAGE_EXTERN ||
		   declaration->type->kind == D_FUNCTION) {
		/* These are apart from D's own names, so that any header can be included. */
		name = d_text(compiler, "`%s", name);
		if (!d_symbol_find(compiler, name))
			d_symbol_add(compiler, D_SYMBOL_EXTERNAL, name, declaration->type);
	} else {
		declare_variable(compiler, declaration);
	}
}

static struct d_node *parse_inline(struct d_lexer *lexer)
{
	struct d_node *node = d_node(lexer, D_NODE_INLINE);
	struct d_declaration declaration;
	const struct d_node *expansion;

	d_parse_specifiers(lexer, &declaration);
	d_parse_declarator(lexer, &declaration);
	if (!declaration.name)
		d_unexpected(lexer, "a name");
	d_expect(lexer, "=");
	expansion = d_parse_assignment(lexer);
	/* A program's own definition comes before a library's. */
	if (lexer->compiler->failed || !declaration.name ||
	    (!lexer->position.line && d_symbol_find(lexer->compiler, declaration.name)))
		return NULL;
	node->symbol =
		d_declare(lexer->compiler, D_SYMBOL_INLINE, declaration.name, declaration.type);
	node->symbol->signature = declaration.keys;
	node->symbol->expansion = expansion;
	return node;
}

static void add_translator(struct d_compiler *compiler, struct d_translator *translator)
{
	const struct d_translator *other;

	if (!d_is_record(translator->output) || !d_complete(compiler, translator->output))
		d_fail(compiler, "D_XLATE_SOU",
		       "a translator must give a complete structure or union, not %s",
		       translator->output->name);
	list_for_each(other, &compiler->translators) {
		if (d_same_type(other->output, translator->output) &&
		    d_same_type(other->input, translator->input))
			d_fail(compiler, "D_XLATE_REDECL",
			       "the translator from %s to %s is declared twice",
			       translator->input->name, translator->output->name);
	}
	if (compiler->translators.count == MAX_TRANSLATORS)
		d_fail(compiler, "D_ID_OFLOW", "there are more than %d translators",
		       MAX_TRANSLATORS);
	d_append(compiler, &compiler->translators, translator);
}

static struct d_node *parse_translator(struct d_lexer *lexer)
{
	struct d_node *node = d_node(lexer, D_NODE_TRANSLATOR);
	struct d_translator *translator = d_new(lexer->compiler, struct d_translator);
	const struct d_node **end = &translator->members;
	struct d_declaration input;

	translator->output = d_parse_type(lexer);
	d_expect(lexer, "<");
	d_parse_specifiers(lexer, &input);
	d_parse_declarator(lexer, &input);
	if (!input.name)
		d_unexpected(lexer, "a name");
	translator->input = input.type;
	translator->parameter = input.name;
	d_expect(lexer, ">");
	d_expect(lexer, "{");
	while (!lexer->compiler->failed && !d_accept(lexer, "}")) {
		struct d_node *member = d_node(lexer, D_NODE_ASSIGN);

		member->text = d_expect_name(lexer, true);
		d_expect(lexer, "=");
		member->left = d_parse_assignment(lexer);
		d_expect(lexer, ";");
		*end = member;
		end = &member->next;
	}
	if (!lexer->compiler->failed)
		add_translator(lexer->compiler, translator);
	node->translator = translator;
	return node;
}

/* Returns false after a function with its body, which has no semicolon. */
static bool parse_declarators(struct d_lexer *lexer)
{
	struct d_declaration declaration;

	d_parse_specifiers(lexer, &declaration);
	if (d_is(lexer, ";")) {
		if (!d_is_record(declaration.base) && declaration.base->kind != D_ENUM)
			d_fail(lexer->compiler, "D_DECL_USELESS",
			       "the declaration declares nothing");
		return true;
	}
	do {
		d_parse_declarator(lexer, &declaration);
		if (declaration.type->kind == D_FUNCTION && d_is(lexer, "{") &&
		    d_is_in_header(lexer)) {
			d_skip_group(lexer, "{", "}");
			return false;
		}
		if (!declaration.name || (!d_is(lexer, ",") && !d_is(lexer, ";")))
			d_unexpected(lexer, declaration.name ? "\";\"" : "a name");
		else
			declare(lexer->compiler, &declaration);
	} while (d_accept(lexer, ","));
	return true;
}

struct d_node *d_parse_declaration(struct d_lexer *lexer)
{
	struct d_node *node = NULL;

	if (d_accept(lexer, "inline"))
		node = parse_inline(lexer);
	else if (d_accept(lexer, "translator"))
		node = parse_translator(lexer);
	else if (!parse_declarators(lexer))
		return NULL;
	d_expect(lexer, ";");
	return node;
}
