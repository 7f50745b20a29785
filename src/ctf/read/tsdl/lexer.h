/* The tokens of TSDL, the metadata language of CTF 1.8, and the values made of a few of them. */
#pragma once

#include "ctf/read/build.h"

enum tsdl_token {
	TSDL_END,
	TSDL_WORD,
	TSDL_NUMBER,
	TSDL_TEXT,
	TSDL_SIGN
};

struct tsdl_lexer {
	struct ctf_builder *builder;
	const char *at, *end; /* a NUL follows the end */
	unsigned line;

	/* The token at hand. */
	enum tsdl_token token;
	struct buffer text; /* with a literal's escapes replaced */
	uint64_t number;
	unsigned token_line;
	const char *media_type; /* if the comment before it announces a BLOB */
};

/* The right side of an `=`. */
struct tsdl_value {
	const char
		*text; /* a literal or dotted words, which last for the parse; NULL for a number */
	uint64_t number; /* two's complement */
	bool negative;
};

/* Moves to the next token. */
int tsdl_advance(struct tsdl_lexer *lexer);
/* Whether the token at hand is this word or sign. */
bool tsdl_is(const struct tsdl_lexer *lexer, const char *text);
/* Returns 1 after moving past this word or sign, 0 if it is not at hand, or -1. */
int tsdl_accept(struct tsdl_lexer *lexer, const char *text);
int tsdl_expect(struct tsdl_lexer *lexer, const char *text);
/* Fails with "expecting `what`, found ...". */
int tsdl_unexpected(struct tsdl_lexer *lexer, const char *what);

/* Each of these takes its tokens. The text lasts for the parse. */
const char *tsdl_word(struct tsdl_lexer *lexer);
const char *tsdl_path(struct tsdl_lexer *lexer);
int tsdl_value(struct tsdl_lexer *lexer, struct tsdl_value *value);

/* Check the value given to the attribute `name`. */
int tsdl_unsigned(struct ctf_builder *builder, const char *name, const struct tsdl_value *value,
		  uint64_t *number);
int tsdl_byte_order(struct ctf_builder *builder, const struct tsdl_value *value,
		    enum ctf_byte_order *order);

/* The spellings of one value of an attribute, with a space on each side of each. */
struct tsdl_choice {
	const char *spellings;
	int value;
};

/* The choices end in NULL spellings. Returns the value, or -1. */
int tsdl_choose(struct ctf_builder *builder, const char *name, const struct tsdl_value *value,
		const struct tsdl_choice *choices);
/* Whether a word is in a list like tsdl_choice's. */
bool tsdl_listed(const char *list, const char *word);
