/* Tokens, one at a time. Directives are carried out, and macros replaced, as they are passed. */
#pragma once

#include "dlang/state.h"

#define D_MAX_NAME 1024

enum d_token_kind {
	D_TOKEN_END,
	D_TOKEN_NUMBER,
	D_TOKEN_STRING,
	D_TOKEN_WORD,
	D_TOKEN_AGGREGATION,
	D_TOKEN_SIGN
};

struct d_token {
	enum d_token_kind kind;
	const char *start; /* in the source */
	const char *text;  /* a string's content; any other token as it is written */
	uint64_t number;
	const struct d_type *type;
};

/* What the attributes of GNU C that were passed have said of a layout. */
struct d_attributes {
	bool is_packed;
	uint32_t alignment;
};

struct d_lexer {
	struct d_compiler *compiler;
	const struct d_source *source;
	const char *at, *end;
	struct d_position position;
	bool is_line_start;
	struct d_token token;
	bool *is_argument_used;
	struct d_attributes attributes; /* for the parser to read and reset */
};

/* With a `first_line` of 0, errors keep the place that the compiler has. */
void d_lexer_init(struct d_lexer *lexer, struct d_compiler *compiler, const struct d_source *source,
		  uint32_t first_line);
void d_advance(struct d_lexer *lexer);

/* Passes the current token, an opening sign, and all up to the one that closes it. */
void d_skip_group(struct d_lexer *lexer, const char *opening, const char *closing);

/* Headers are written for C compilers, and are allowed a little more than D is. */
static inline bool d_is_in_header(const struct d_lexer *lexer)
{
	return lexer->position.file;
}

/* These are for words and signs. */
bool d_is(const struct d_lexer *lexer, const char *text);
bool d_accept(struct d_lexer *lexer, const char *text);
void d_expect(struct d_lexer *lexer, const char *text);
/* Takes a word, which may be a keyword only if `is_member`. */
const char *d_expect_name(struct d_lexer *lexer, bool is_member);
bool d_is_keyword(const char *word);
/* Fails at the current token. `wanted` may be NULL. */
void d_unexpected(struct d_lexer *lexer, const char *wanted);

/* Whether the current token, a slash, ends a predicate. */
bool d_ends_predicate(const struct d_lexer *lexer);
/* The probe description that starts with the current token; it is empty if none does. */
struct bytes d_peek_description(const struct d_lexer *lexer);
/* Takes it, and replaces its macros. */
const char *d_take_description(struct d_lexer *lexer);
