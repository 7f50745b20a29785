#include "filter/lexer.h"

#include <locale.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "filter/caret.h"
#include "filter/filter.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define NAME_CHARACTERS LETTERS DIGITS ":"
#define MAX_QUOTED 40 /* bytes of a token in a message */

/* The longer of two that start alike comes first. */
static const struct {
	const char *text;
	enum token_kind kind;
} punctuation[] = {
	{ "<<", TOKEN_SHIFT_LEFT },
	{ ">>", TOKEN_SHIFT_RIGHT },
	{ "<=", TOKEN_LESS_OR_EQUAL },
	{ ">=", TOKEN_GREATER_OR_EQUAL },
	{ "==", TOKEN_EQUAL },
	{ "!=", TOKEN_NOT_EQUAL },
	{ "&&", TOKEN_AND },
	{ "||", TOKEN_OR },
	{ "->", TOKEN_DOT },
	{ ".", TOKEN_DOT },
	{ "<", TOKEN_LESS },
	{ ">", TOKEN_GREATER },
	{ "&", TOKEN_BIT_AND },
	{ "|", TOKEN_BIT_OR },
	{ "^", TOKEN_BIT_XOR },
	{ "~", TOKEN_COMPLEMENT },
	{ "!", TOKEN_NOT },
	{ "+", TOKEN_PLUS },
	{ "-", TOKEN_MINUS },
	{ "*", TOKEN_ARITHMETIC },
	{ "/", TOKEN_ARITHMETIC },
	{ "%", TOKEN_ARITHMETIC },
	{ "(", TOKEN_OPEN },
	{ ")", TOKEN_CLOSE },
	{ "[", TOKEN_OPEN_INDEX },
	{ "]", TOKEN_CLOSE_INDEX },
};

static const char *const integer_suffixes[] = { "", "u", "l", "ll", "ul", "ull", "lu", "llu" };

/* What each character stands for after a backslash. */
static const char escapes[128] = { ['\\'] = '\\', ['*'] = '*',	['"'] = '"', ['\''] = '\'',
				   ['n'] = '\n',  ['r'] = '\r', ['t'] = '\t' };

int lexer_fail(const struct lexer *lexer, const char *fault, const char *format, ...)
{
	char cause[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(cause, sizeof(cause), format, arguments);
	va_end(arguments);
	error_format(lexer->err, EINVAL, "%s", cause);
	error_add_caret(lexer->err, lexer->text, fault);
	return -1;
}

int lexer_expected(const struct lexer *lexer, const char *wanted)
{
	const struct token *token = &lexer->token;

	if (token->kind == TOKEN_END || token->kind == TOKEN_STRING)
		return lexer_fail(lexer, token->start, "expected %s, but found %s", wanted,
				  token->kind == TOKEN_END ? "nothing more" : "a string");
	return lexer_fail(lexer, token->start, "expected %s, but found `%.*s`", wanted,
			  MIN(token->length, MAX_QUOTED), token->start);
}

static bool is_one_of(char character, const char *set)
{
	return character && strchr(set, character);
}

static int accept_token(struct lexer *lexer, enum token_kind kind, const char *end)
{
	lexer->token.kind = kind;
	lexer->token.length = end - lexer->token.start;
	return 0;
}

/* Stops at a comment that does not end. */
static const char *skip_blanks(const char *at)
{
	for (;;) {
		const char *end;

		at += strspn(at, " \t\n\r\f\v");
		if (starts_with(at, "//"))
			at = strchrnul(at, '\n');
		else if (starts_with(at, "/*") && (end = strstr(at + 2, "*/")))
			at = end + 2;
		else
			return at;
	}
}

static bool is_integer_suffix(const char *suffix, size_t length)
{
	for (size_t i = 0; i < ARRAY_SIZE(integer_suffixes); i++) {
		if (strlen(integer_suffixes[i]) == length &&
		    !strncasecmp(suffix, integer_suffixes[i], length))
			return true;
	}
	return false;
}

static int refuse_number(const struct lexer *lexer, const char *cause)
{
	const char *start = lexer->token.start;
	int length = MIN(strspn(start, LETTERS DIGITS "."), MAX_QUOTED);

	return lexer_fail(lexer, start, "`%.*s` %s", length, start, cause);
}

static int read_integer(struct lexer *lexer)
{
	const char *start = lexer->token.start;
	size_t suffix;
	char *end;

	errno = 0;
	lexer->token.value = strtoull(start, &end, 0);
	if (errno)
		return refuse_number(lexer, "does not fit in 64 bits");
	if (is_one_of(*end, "89"))
		return refuse_number(lexer, "starts with 0, but is not an octal number");
	suffix = strspn(end, LETTERS DIGITS ".");
	if (!is_integer_suffix(end, suffix))
		return refuse_number(lexer, "is not a number");
	return accept_token(lexer, TOKEN_INTEGER, end + suffix);
}

static int read_number(struct lexer *lexer)
{
	const char *start = lexer->token.start;
	/* The decimal point is a dot in every locale. */
	locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	double value;
	char *end;

	if (!plain)
		return error_no_memory(lexer->err);
	value = strtod_l(start, &end, plain);
	freelocale(plain);
	if (end <=
	    start + strspn(start, is_one_of(start[1], "xX") ? DIGITS "xXabcdefABCDEF" : DIGITS))
		return read_integer(lexer);
	end += is_one_of(*end, "fFlL");
	if (is_one_of(*end, LETTERS DIGITS "."))
		return refuse_number(lexer, "is not a number");
	if (__builtin_isinf(value))
		return refuse_number(lexer, "is too large for a double");
	memcpy(&lexer->token.value, &value, sizeof(value));
	return accept_token(lexer, TOKEN_FLOAT, end);
}

static char unescape(unsigned char character)
{
	return character < sizeof(escapes) ? escapes[character] : 0;
}

static int read_string(struct lexer *lexer, const char *quote)
{
	const char *at;

	for (at = quote + 1; *at != *quote; at++) {
		if (!at[0] || (at[0] == '\\' && !at[1]))
			return lexer_fail(lexer, quote, "this string has no closing quote");
		if (*at == '\\' && !unescape(*++at))
			return lexer_fail(lexer, at - 1,
					  "unknown escape; for a backslash, write two");
	}
	return accept_token(lexer, TOKEN_STRING, at + 1);
}

uint32_t token_split_string(const struct token *token, struct buffer *pieces)
{
	const char *closing = token->start + token->length - 1;
	uint32_t stars = 0;

	for (const char *at = strchr(token->start, *closing) + 1; at < closing; at++) {
		char plain = *at;

		if (plain == '\\') {
			plain = unescape(*++at);
		} else if (plain == '*') {
			plain = '\0';
			stars++;
		}
		buffer_append(pieces, &plain, 1);
	}
	buffer_append(pieces, "", 1);
	return stars;
}

static int read_punctuation(struct lexer *lexer)
{
	const char *at = lexer->token.start;

	if (starts_with(at, "/*"))
		return lexer_fail(lexer, at, "this comment has no end");
	for (size_t i = 0; i < ARRAY_SIZE(punctuation); i++) {
		if (starts_with(at, punctuation[i].text))
			return accept_token(lexer, punctuation[i].kind,
					    at + strlen(punctuation[i].text));
	}
	if (*at == '=')
		return lexer_fail(lexer, at, "`=` is not an operator; compare with `==`");
	if (*at > ' ' && *at <= '~')
		return lexer_fail(lexer, at, "unexpected character `%c`", *at);
	return lexer_fail(lexer, at,
			  "unexpected character: outside strings, write printable ASCII");
}

int lexer_advance(struct lexer *lexer)
{
	const char *at = skip_blanks(lexer->token.start + lexer->token.length);

	lexer->token = (struct token){ .kind = TOKEN_END, .start = at };
	if (!*at)
		return 0;
	if (is_one_of(at[*at == 'L'], "\"'"))
		return read_string(lexer, at + (*at == 'L'));
	if (is_one_of(at[*at == '.'], DIGITS))
		return read_number(lexer);
	if (is_one_of(at[*at == '$'], LETTERS))
		return accept_token(lexer, TOKEN_NAME, at + 1 + strspn(at + 1, NAME_CHARACTERS));
	return read_punctuation(lexer);
}

int lexer_start(struct lexer *lexer, const char *text, struct error *err)
{
	if (starts_with(text, BYTE_ORDER_MARK))
		text += strlen(BYTE_ORDER_MARK);
	*lexer = (struct lexer){ .text = text, .token.start = text, .err = err };
	if (strnlen(text, FILTER_MAX_LENGTH + 1) > FILTER_MAX_LENGTH)
		return lexer_fail(lexer, text + FILTER_MAX_LENGTH,
				  "the expression is longer than %d bytes", FILTER_MAX_LENGTH);
	return lexer_advance(lexer);
}
