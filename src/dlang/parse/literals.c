#include "dlang/parse/literals.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "dlang/types.h"

const char *d_read_integer(struct d_compiler *compiler, const char *text, struct d_token *token)
{
	enum d_basic type = D_TYPE_INT;
	bool is_unsigned = false;
	char *suffix;

	if (!isdigit((unsigned char)text[0]))
		return "D_SYNTAX";
	errno = 0;
	token->number = strtoull(text, &suffix, 0);
	if (errno)
		return "D_INT_OFLOW";
	if (isdigit((unsigned char)*suffix))
		return "D_INT_DIGIT";
	for (; *suffix; suffix++) {
		if (tolower(*suffix) == 'u' && !is_unsigned)
			is_unsigned = true;
		else if (tolower(*suffix) == 'l' && type < D_TYPE_LLONG)
			type += 2;
		else
			return "D_SYNTAX";
	}
	/* The first type that holds it. Only a large decimal is unsigned without saying so. */
	if (type == D_TYPE_INT &&
	    token->number > (is_unsigned || text[0] == '0' ? UINT32_MAX : INT32_MAX))
		type = D_TYPE_LONG;
	is_unsigned |= token->number > (type == D_TYPE_INT ? INT32_MAX : INT64_MAX);
	token->kind = D_TOKEN_NUMBER;
	token->type = d_basic(compiler, type + is_unsigned);
	return NULL;
}

static int digit_value(char digit)
{
	return isdigit((unsigned char)digit)	? digit - '0'
	       : isxdigit((unsigned char)digit) ? tolower(digit) - 'a' + 10
						: INT_MAX;
}

/* After a backslash. */
static void read_escape(struct d_lexer *lexer, struct buffer *out)
{
	static const char letters[] = "abfnrtv\\'\"?", values[] = "\a\b\f\n\r\t\v\\'\"?";
	const char *letter = *lexer->at ? strchr(letters, *lexer->at) : NULL;
	int base = *lexer->at == 'x' ? 16 : 8;
	const char *first = lexer->at + (base == 16);
	unsigned char value = 0;

	if (letter) {
		buffer_append(out, &values[letter - letters], 1);
		lexer->at++;
	} else if (first < lexer->end && digit_value(*first) < base) {
		for (lexer->at = first; lexer->at < lexer->end && digit_value(*lexer->at) < base &&
					(base == 16 || lexer->at < first + 3);)
			value = (unsigned char)(value * base + digit_value(*lexer->at++));
		buffer_append(out, &value, 1);
	} else {
		buffer_puts(out, "\\");
	}
}

static void read_content(struct d_lexer *lexer, struct buffer *out)
{
	char quote = *lexer->at++;

	buffer_append(out, "", 0);
	while (lexer->at < lexer->end && *lexer->at != quote && *lexer->at != '\n') {
		if (*lexer->at != '\\' || lexer->at + 1 == lexer->end) {
			buffer_append(out, lexer->at++, 1);
		} else if (lexer->at[1] == '\n') {
			lexer->at += 2;
			lexer->position.line += !!lexer->position.line;
		} else {
			lexer->at++;
			read_escape(lexer, out);
		}
	}
	if (lexer->at < lexer->end && *lexer->at == quote)
		lexer->at++;
	else if (quote == '"')
		d_fail(lexer->compiler, "D_STR_NL", "the string does not end on its line");
	else
		d_fail(lexer->compiler, "D_CHR_NL",
		       "the character constant does not end on its line");
	if (out->failed)
		d_fail_for_memory(lexer->compiler);
}

void d_read_quoted(struct d_lexer *lexer)
{
	struct d_compiler *compiler = lexer->compiler;
	struct d_token *token = &lexer->token;
	struct buffer content = { 0 };

	token->kind = *lexer->at == '"' ? D_TOKEN_STRING : D_TOKEN_NUMBER;
	read_content(lexer, &content);
	token->text = d_text(compiler, "%s", content.data ? content.data : "");
	if (token->kind == D_TOKEN_NUMBER) {
		if (!content.size)
			d_fail(compiler, "D_CHR_NULL", "the character constant is empty");
		if (content.size > sizeof(uint64_t))
			d_fail(compiler, "D_CHR_OFLOW", "the character constant is too long");
		for (size_t i = 0; content.data && i < content.size; i++)
			token->number = token->number << 8 | (unsigned char)content.data[i];
		token->type =
			d_basic(compiler, token->number > INT32_MAX ? D_TYPE_LONG : D_TYPE_INT);
	}
	buffer_release(&content);
}
