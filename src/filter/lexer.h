/* The tokens of filters and captures. Every error that is made here has its caret. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

enum token_kind {
	TOKEN_END,
	TOKEN_NAME, /* with its `$`, if it has one */
	TOKEN_INTEGER,
	TOKEN_FLOAT,
	TOKEN_STRING,
	TOKEN_OPEN,
	TOKEN_CLOSE,
	TOKEN_OPEN_INDEX,
	TOKEN_CLOSE_INDEX,
	TOKEN_DOT,
	TOKEN_ARITHMETIC, /* `*`, `/` and `%`, known only to be refused */
	TOKEN_PLUS,
	TOKEN_MINUS,
	TOKEN_NOT,
	TOKEN_COMPLEMENT,
	TOKEN_SHIFT_LEFT,
	TOKEN_SHIFT_RIGHT,
	TOKEN_BIT_AND,
	TOKEN_BIT_XOR,
	TOKEN_BIT_OR,
	TOKEN_LESS,
	TOKEN_LESS_OR_EQUAL,
	TOKEN_GREATER,
	TOKEN_GREATER_OR_EQUAL,
	TOKEN_EQUAL,
	TOKEN_NOT_EQUAL,
	TOKEN_AND,
	TOKEN_OR,
	TOKEN_KIND_COUNT
};

struct token {
	enum token_kind kind;
	const char *start;
	int length;
	uint64_t value; /* an integer, or the bits of a double */
};

struct lexer {
	const char *text;
	struct token token; /* the one to be parsed next */
	struct error *err;
};

/* Reads the first token. */
int lexer_start(struct lexer *lexer, const char *text, struct error *err);
int lexer_advance(struct lexer *lexer);

/*
 * Appends the text of a string token as the pieces around its stars, each ended by a NUL, and
 * returns the number of stars.
 */
uint32_t token_split_string(const struct token *token, struct buffer *pieces);

/* These two fill the error and return -1. */
int lexer_fail(const struct lexer *lexer, const char *fault, const char *format, ...)
	PRINTF_LIKE(3, 4);
int lexer_expected(const struct lexer *lexer, const char *wanted);
