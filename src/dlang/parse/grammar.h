/* What the parts of the parser ask of each other. Each starts at its first token. */
#pragma once

#include "dlang/parse/lexer.h"
#include "dlang/parse/syntax.h"

/* At the current token's place. */
struct d_node *d_node(struct d_lexer *lexer, enum d_node_kind kind);

struct d_node *d_parse_expression(struct d_lexer *lexer);
/* One with no comma at its top. */
struct d_node *d_parse_assignment(struct d_lexer *lexer);
/* Returns false, without failing, if it is not an integer constant. */
bool d_parse_constant(struct d_lexer *lexer, int64_t *value);

enum d_storage {
	D_STORAGE_NONE,
	D_STORAGE_SELF,
	D_STORAGE_THIS,
	D_STORAGE_TYPEDEF,
	D_STORAGE_EXTERN,
	D_STORAGE_STATIC,
	D_STORAGE_REGISTER,
	D_STORAGE_AUTO
};

struct d_declaration {
	enum d_storage storage;
	const struct d_type *base; /* what the specifiers say */
	/* The rest is the declarator's. */
	const char *name; /* or NULL */
	const struct d_type *type;
	struct d_signature keys; /* known if it is an associative array */
	bool lacks_length;
};

/* Whether a word can only start a type, or with `or_storage` a declaration. */
bool d_starts_type(struct d_compiler *compiler, const char *word, bool or_storage);
bool d_is_at_type(struct d_lexer *lexer);
void d_parse_specifiers(struct d_lexer *lexer, struct d_declaration *declaration);
void d_parse_declarator(struct d_lexer *lexer, struct d_declaration *declaration);
const struct d_type *d_parse_type(struct d_lexer *lexer);
/* After `struct`, `union` or `enum`. */
const struct d_type *d_parse_tagged(struct d_lexer *lexer, enum d_kind kind);

/* Returns an inline or a translator, to be checked; or NULL. */
struct d_node *d_parse_declaration(struct d_lexer *lexer);
/* Fails if the name is taken. */
struct d_symbol *d_declare(struct d_compiler *compiler, enum d_symbol_kind kind, const char *name,
			   const struct d_type *type);
