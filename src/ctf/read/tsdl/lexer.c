#include "ctf/read/tsdl/lexer.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"

#define OUR_BLOB_MARK "/* sillage:blob \""
#define LTTNG_BLOB_MARK " length BLOB field"

/* Reads at most `most` digits, and at least one. */
static int scan_digits(struct tsdl_lexer *lexer, int base, size_t most)
{
	char digits[4] = "";
	char *end;
	int value;

	memcpy(digits, lexer->at,
	       MIN(strspn(lexer->at, base == 8 ? "01234567" : "0123456789abcdefABCDEF"), most));
	value = (int)strtol(digits, &end, base);
	lexer->at += end - digits;
	return end == digits ? -1 : value & 0xff;
}

/* The character that the text after a backslash stands for, or -1. */
static int scan_escape(struct tsdl_lexer *lexer)
{
	static const char letters[] = "abfnrtv\\'\"?", meanings[] = "\a\b\f\n\r\t\v\\'\"?";
	const char *letter = *lexer->at ? strchr(letters, *lexer->at) : NULL;

	if (letter) {
		lexer->at++;
		return meanings[letter - letters];
	}
	if (*lexer->at != 'x' && *lexer->at != 'X')
		return scan_digits(lexer, 8, 3);
	lexer->at++;
	return scan_digits(lexer, 16, 2);
}

static int scan_literal(struct tsdl_lexer *lexer)
{
	const char quote = *lexer->at++;

	while (*lexer->at != quote) {
		int character = (unsigned char)*lexer->at;

		if (lexer->at++ == lexer->end)
			return build_fail(lexer->builder, "a string is not closed");
		lexer->line += character == '\n';
		if (character == '\\')
			character = scan_escape(lexer);
		if (character < 0)
			return build_fail(lexer->builder, "a string has an unknown escape");
		buffer_append(&lexer->text, &(char){ character }, 1);
	}
	lexer->at++;
	return buffer_check(&lexer->text, lexer->builder->err);
}

static int note_media_type(struct tsdl_lexer *lexer, const char *text, size_t size)
{
	lexer->media_type = build_check(lexer->builder,
					arena_copy(&lexer->builder->metadata->arena, text, size));
	return lexer->media_type ? 0 : -1;
}

static int skip_block_comment(struct tsdl_lexer *lexer)
{
	const char *start = lexer->at;
	const char *close = memmem(start + 2, lexer->end - start - 2, "*/", 2);
	unsigned line = lexer->line;

	if (!close)
		return build_fail(lexer->builder, "a comment is not closed");
	if (starts_with(start, OUR_BLOB_MARK)) {
		lexer->at += strlen(OUR_BLOB_MARK) - 1;
		if (scan_literal(lexer) ||
		    note_media_type(lexer, lexer->text.data, lexer->text.size))
			return -1;
		buffer_truncate(&lexer->text, 0);
	}
	for (; start < close; start++)
		line += *start == '\n';
	lexer->line = line;
	lexer->at = close + 2;
	return 0;
}

/* LTTng writes: // dynamic length BLOB field with `image/jpeg` media type */
static int skip_line_comment(struct tsdl_lexer *lexer)
{
	const char *start = lexer->at, *end = strchrnul(start, '\n'), *open, *close;

	lexer->at = end;
	if (!starts_with(start, "// static" LTTNG_BLOB_MARK) &&
	    !starts_with(start, "// dynamic" LTTNG_BLOB_MARK))
		return 0;
	open = memchr(start, '`', end - start);
	close = memrchr(start, '`', end - start);
	return open == close ? note_media_type(lexer, "", 0)
			     : note_media_type(lexer, open + 1, close - open - 1);
}

static int skip_blanks(struct tsdl_lexer *lexer)
{
	while (lexer->at < lexer->end) {
		int result = 0;

		lexer->builder->line = lexer->line;
		if (isspace((unsigned char)*lexer->at) || !*lexer->at)
			lexer->line += *lexer->at++ == '\n';
		else if (starts_with(lexer->at, "/*"))
			result = skip_block_comment(lexer);
		else if (starts_with(lexer->at, "//"))
			result = skip_line_comment(lexer);
		else
			break;
		if (result)
			return -1;
	}
	return 0;
}

static int scan_number(struct tsdl_lexer *lexer)
{
	char *end;

	errno = 0;
	lexer->number = strtoull(lexer->at, &end, 0);
	lexer->at = end + strspn(end, "uUlL");
	return errno ? build_fail(lexer->builder, "a number does not fit in 64 bits") : 0;
}

static bool is_word_character(char character)
{
	return isalnum((unsigned char)character) || character == '_';
}

static int scan_token(struct tsdl_lexer *lexer)
{
	const char *start = lexer->at;

	if (start[0] == 'L' && (start[1] == '"' || start[1] == '\''))
		start = ++lexer->at;
	if (start == lexer->end) {
		lexer->token = TSDL_END;
	} else if (*start == '"' || *start == '\'') {
		lexer->token = TSDL_TEXT;
		return scan_literal(lexer);
	} else if (isdigit((unsigned char)*start)) {
		lexer->token = TSDL_NUMBER;
		if (scan_number(lexer))
			return -1;
	} else if (is_word_character(*start)) {
		lexer->token = TSDL_WORD;
		while (is_word_character(*lexer->at))
			lexer->at++;
	} else if (ispunct((unsigned char)*start)) {
		lexer->token = TSDL_SIGN;
		lexer->at += starts_with(start, "...") ? 3 : 1 + starts_with(start, ":=");
	} else {
		return build_fail(lexer->builder,
				  "byte 0x%02x can only be in a string or a comment",
				  (unsigned char)*start);
	}
	buffer_append(&lexer->text, start, lexer->at - start);
	return buffer_check(&lexer->text, lexer->builder->err);
}

int tsdl_advance(struct tsdl_lexer *lexer)
{
	unsigned taken_line = lexer->token_line;

	lexer->media_type = NULL;
	buffer_truncate(&lexer->text, 0);
	buffer_puts(&lexer->text, "");
	if (buffer_check(&lexer->text, lexer->builder->err) || skip_blanks(lexer))
		return -1;
	lexer->token_line = lexer->line;
	if (scan_token(lexer))
		return -1;
	/* Faults of meaning are about what has been taken, not about the token that follows. */
	lexer->builder->line = MAX(taken_line, 1);
	return 0;
}

bool tsdl_is(const struct tsdl_lexer *lexer, const char *text)
{
	return lexer->token != TSDL_TEXT && !strcmp(lexer->text.data, text);
}

int tsdl_accept(struct tsdl_lexer *lexer, const char *text)
{
	if (!tsdl_is(lexer, text))
		return 0;
	return tsdl_advance(lexer) ? -1 : 1;
}

int tsdl_unexpected(struct tsdl_lexer *lexer, const char *what)
{
	if (lexer->token == TSDL_END)
		return build_fail(lexer->builder, "expecting %s, found the end of the file", what);
	lexer->builder->line = lexer->token_line;
	if (lexer->token == TSDL_TEXT)
		return build_fail(lexer->builder, "expecting %s, found a string", what);
	return build_fail(lexer->builder, "expecting %s, found `%.80s`", what, lexer->text.data);
}

int tsdl_expect(struct tsdl_lexer *lexer, const char *text)
{
	char what[16];

	if (tsdl_is(lexer, text))
		return tsdl_advance(lexer);
	snprintf(what, sizeof(what), "`%s`", text);
	return tsdl_unexpected(lexer, what);
}

static const char *keep(struct tsdl_lexer *lexer, const struct buffer *text)
{
	if (buffer_check(text, lexer->builder->err))
		return NULL;
	return build_check(lexer->builder,
			   arena_copy(&lexer->builder->scratch, text->data, text->size));
}

static const char *take_text(struct tsdl_lexer *lexer)
{
	const char *text = keep(lexer, &lexer->text);

	return text && !tsdl_advance(lexer) ? text : NULL;
}

const char *tsdl_word(struct tsdl_lexer *lexer)
{
	if (lexer->token == TSDL_WORD)
		return take_text(lexer);
	tsdl_unexpected(lexer, "a name");
	return NULL;
}

const char *tsdl_path(struct tsdl_lexer *lexer)
{
	struct buffer path = { 0 };
	const char *text;
	int more;

	do {
		text = tsdl_word(lexer);
		more = text ? tsdl_accept(lexer, ".") : -1;
		if (!more && !path.size)
			return text;
		if (more >= 0)
			buffer_printf(&path, "%s%s", text, more ? "." : "");
	} while (more > 0);
	text = more ? NULL : keep(lexer, &path);
	buffer_release(&path);
	return text;
}

int tsdl_value(struct tsdl_lexer *lexer, struct tsdl_value *value)
{
	*value = (struct tsdl_value){ .negative = tsdl_is(lexer, "-") };
	if (lexer->token == TSDL_WORD || lexer->token == TSDL_TEXT) {
		value->text = lexer->token == TSDL_WORD ? tsdl_path(lexer) : take_text(lexer);
		return value->text ? 0 : -1;
	}
	if ((value->negative || tsdl_is(lexer, "+")) && tsdl_advance(lexer))
		return -1;
	if (lexer->token != TSDL_NUMBER)
		return tsdl_unexpected(lexer, "a value");
	value->number = value->negative ? -lexer->number : lexer->number;
	value->negative &= lexer->number != 0;
	return tsdl_advance(lexer);
}

int tsdl_unsigned(struct ctf_builder *builder, const char *name, const struct tsdl_value *value,
		  uint64_t *number)
{
	if (value->text || value->negative)
		return build_fail(builder, "`%s` must be a number, 0 or more", name);
	*number = value->number;
	return 0;
}

bool tsdl_listed(const char *list, const char *word)
{
	size_t size = strlen(word);

	for (const char *at = list; size && (at = strstr(at + 1, word));)
		if (at[-1] == ' ' && at[size] == ' ')
			return true;
	return false;
}

int tsdl_choose(struct ctf_builder *builder, const char *name, const struct tsdl_value *value,
		const struct tsdl_choice *choices)
{
	char number[24];
	const char *text = value->text ? value->text : number;

	snprintf(number, sizeof(number), "%" PRId64, (int64_t)value->number);
	for (; choices->spellings; choices++)
		if (tsdl_listed(choices->spellings, text))
			return choices->value;
	return build_fail(builder, "`%s` cannot be `%.80s`", name, text);
}

int tsdl_byte_order(struct ctf_builder *builder, const struct tsdl_value *value,
		    enum ctf_byte_order *order)
{
	static const struct tsdl_choice orders[] = {
		{ " native ", CTF_NATIVE },
		{ " le ", CTF_LITTLE },
		{ " be network ", CTF_BIG },
		{ 0 },
	};
	int choice = tsdl_choose(builder, "byte_order", value, orders);

	if (choice < 0)
		return -1;
	*order = choice;
	return 0;
}
